find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(fuzz|bench)/[a-z_]+\\.cpp$")
add_executable(packsim_tests ${sources})
target_link_libraries(packsim_tests PRIVATE packsim_cli packsim_embed GTest::gtest fmt::fmt PkgConfig::SystemC
                                            nlohmann_json::nlohmann_json ONNX::onnx_proto
                                            protobuf::libprotobuf)
target_compile_definitions(packsim_tests PRIVATE PACKSIM_PROGRAM="$<TARGET_FILE:packsim>"
                                                 PACKSIM_SOURCE="${PROJECT_SOURCE_DIR}")
# The tests' own code is not what takes time to run, but it is to compile.
target_compile_options(packsim_tests PRIVATE $<$<CONFIG:Release>:-O1>)
# In a unity build they are a few files, so that a change to one test does not compile them all.
set_target_properties(packsim_tests PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  set(group others)
  if(source MATCHES "/tests/(models|support|sim/run|sim/formats|sim/embed)/[a-z_/]+\\.cpp$")
    string(MAKE_C_IDENTIFIER ${CMAKE_MATCH_1} group)
  endif()
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
add_dependencies(packsim_tests packsim)

# Each test has one label. It is `quick` unless a filter here gives it another.
set(rtl_tests "*Rtl*:Verilation.*:Vectors.*")
set(chromium_tests "Pages.*")
set(slurm_tests "*OnSlurm*")
set(slow_tests "*/MoreHardware.*:*/SmallLayers.*:More/RandomNetworks.*:More/RandomChains.*:*/Limits.*")
string(APPEND slow_tests ":Sample.IsOwnedUpTo*:Sweeps.EachRow*:Sweeps.Killed*")
set(quick_tests "-${rtl_tests}:${chromium_tests}:${slurm_tests}:${slow_tests}")
foreach(label rtl chromium slurm slow quick)
  gtest_discover_tests(packsim_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       TEST_FILTER ${${label}_tests} PROPERTIES TIMEOUT 1200 LABELS ${label})
endforeach()

get_property(rules GLOBAL PROPERTY PACKSIM_FOLDER_RULES)
list(JOIN rules "," rules)
set(folder_order ${CMAKE_COMMAND} -DRULES=${rules} -DROOT=${PROJECT_SOURCE_DIR})
add_test(NAME Folders.IncludeOnlyWhatTheyMayUse
         COMMAND ${folder_order} -P ${CMAKE_CURRENT_SOURCE_DIR}/folder_order.cmake)

# planted_include(NAME FILE HEADER COMPLAINT): the check must find this include, in a tree of its own.
function(planted_include name file header complaint)
  set(tree ${CMAKE_CURRENT_BINARY_DIR}/planted/${name})
  file(WRITE ${tree}/${file} "#include \"${header}\"\n")
  add_test(NAME Folders.${name}
           COMMAND ${folder_order} -DROOT=${tree} -P ${CMAKE_CURRENT_SOURCE_DIR}/folder_order.cmake)
  set_tests_properties(Folders.${name} PROPERTIES PASS_REGULAR_EXPRESSION ${complaint})
endfunction()
planted_include(AnIncludeThatRunsTheWrongWayIsFound models/golden/a.cpp sim/datapath/kernels.h
                "models/golden may not use sim/datapath")
planted_include(SoIsOneWithinTheCompiler sim/compiler/lower/a.cpp sim/compiler/mapper/mapper.h
                "sim/compiler/lower may not use sim/compiler/mapper")
planted_include(SoIsAWayPastTheApi sim/cli/a.cpp sim/run/run.h "sim/cli must go through sim/api")

# The example platform. scripts/check_install.sh builds it against the installed package.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/sim/embed ${CMAKE_CURRENT_BINARY_DIR}/include/packsim SYMBOLIC)
add_executable(platform ${PROJECT_SOURCE_DIR}/docs/example/platform.cpp)
target_link_libraries(platform PRIVATE packsim_embed PkgConfig::SystemC)
target_include_directories(platform PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_compile_definitions(platform PRIVATE PACKSIM_DATA_DIR="${PROJECT_BINARY_DIR}/share/packsim")
add_dependencies(packsim_tests platform)
add_test(NAME Example.RunsResNet18OnItsOwnMemory COMMAND platform)
add_test(NAME Example.PrefetchesFromItIntoASharedBuffer COMMAND platform resnet18 shared_buffer.kib=1024)

add_test(NAME Schemas.TakeTheShippedFilesAndRefuseAWrongKey
         COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/schemas_test.py $<TARGET_FILE:packsim>)
set_tests_properties(Schemas.TakeTheShippedFilesAndRefuseAWrongKey PROPERTIES SKIP_RETURN_CODE 77)

foreach(part operators networks interface rtl)
  add_test(NAME Release.${part} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/release/release_test.py
                                        $<TARGET_FILE:packsim> ${part})
endforeach()
add_test(NAME Docs.HaveTheTablesOfTheCommandStream
         COMMAND /usr/bin/python3 ${PROJECT_SOURCE_DIR}/scripts/command_tables.py --check)
add_test(NAME Model.GivesTheCommittedTable
         COMMAND /usr/bin/python3 ${PROJECT_SOURCE_DIR}/scripts/model_table.py --check --program $<TARGET_FILE:packsim>)

if(PACKSIM_PYTHON)
  add_dependencies(packsim_tests python_package)
  file(GLOB python_tests CONFIGURE_DEPENDS python/*_test.py)
  foreach(file ${python_tests})
    string(REGEX REPLACE ".*/(.*)_test.py" "Python.\\1" name ${file})
    add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest --quiet ${file})
    set_tests_properties(${name} PROPERTIES TIMEOUT 1200
                         ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;OMP_WAIT_POLICY=PASSIVE")
  endforeach()
endif()

# Those that were added by name.
get_directory_property(named TESTS)
set_tests_properties(${named} PROPERTIES LABELS quick)
set_tests_properties(Release.rtl PROPERTIES LABELS rtl)
set_tests_properties(Model.GivesTheCommittedTable PROPERTIES LABELS slow)
if(PACKSIM_PYTHON)
  set_tests_properties(Python.rtl PROPERTIES LABELS rtl)
  set_tests_properties(Python.notebook PROPERTIES LABELS chromium)
  set_tests_properties(Python.pretrained Python.pytorch Python.tutorial PROPERTIES LABELS pytorch)
endif()

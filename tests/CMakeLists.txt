find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(fuzz|bench)/[a-z_]+\\.cpp$")
add_executable(packsim_tests ${sources})
target_link_libraries(packsim_tests PRIVATE packsim_cli GTest::gtest fmt::fmt PkgConfig::SystemC
                                            nlohmann_json::nlohmann_json onnx_proto)
target_compile_definitions(packsim_tests PRIVATE PACKSIM_PROGRAM="$<TARGET_FILE:packsim>"
                                                 PACKSIM_SOURCE="${PROJECT_SOURCE_DIR}")
# The tests' own code is not what takes time to run, but it is to compile.
target_compile_options(packsim_tests PRIVATE $<$<CONFIG:Release>:-O1>)
add_dependencies(packsim_tests packsim)
gtest_discover_tests(packsim_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 1200)

get_property(rules GLOBAL PROPERTY PACKSIM_FOLDER_RULES)
list(JOIN rules "," rules)
set(folder_order ${CMAKE_COMMAND} -DRULES=${rules} -DROOT=${PROJECT_SOURCE_DIR})
add_test(NAME Folders.IncludeOnlyWhatTheyMayUse
         COMMAND ${folder_order} -P ${CMAKE_CURRENT_SOURCE_DIR}/folder_order.cmake)

set(planted ${CMAKE_CURRENT_BINARY_DIR}/planted)
file(WRITE ${planted}/models/golden/wrong.cpp "#include \"sim/datapath/kernels.h\"\n")
add_test(NAME Folders.AnIncludeThatRunsTheWrongWayIsFound
         COMMAND ${folder_order} -DROOT=${planted} -P ${CMAKE_CURRENT_SOURCE_DIR}/folder_order.cmake)
set_tests_properties(Folders.AnIncludeThatRunsTheWrongWayIsFound
                     PROPERTIES PASS_REGULAR_EXPRESSION "models/golden may not use sim/datapath")

# The example platform. scripts/check_install.sh builds it against the installed package.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/sim/embed ${CMAKE_CURRENT_BINARY_DIR}/include/packsim SYMBOLIC)
add_executable(platform ${PROJECT_SOURCE_DIR}/docs/example/platform.cpp)
target_link_libraries(platform PRIVATE packsim_embed PkgConfig::SystemC)
target_include_directories(platform PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_compile_definitions(platform PRIVATE PACKSIM_DATA_DIR="${PROJECT_BINARY_DIR}/share/packsim")
add_dependencies(packsim_tests platform)
add_test(NAME Example.RunsResNet18OnItsOwnMemory COMMAND platform)

add_test(NAME Schemas.TakeTheShippedFilesAndRefuseAWrongKey
         COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/schemas_test.py $<TARGET_FILE:packsim>)
set_tests_properties(Schemas.TakeTheShippedFilesAndRefuseAWrongKey PROPERTIES SKIP_RETURN_CODE 77)

foreach(part operators networks interface rtl)
  add_test(NAME Release.${part} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/release/release_test.py
                                        $<TARGET_FILE:packsim> ${part})
endforeach()
add_test(NAME Model.GivesTheCommittedTable
         COMMAND /usr/bin/python3 ${PROJECT_SOURCE_DIR}/scripts/model_table.py --check --program $<TARGET_FILE:packsim>)

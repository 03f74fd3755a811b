find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(packsim_tests ${sources})
target_link_libraries(packsim_tests PRIVATE packsim_cli GTest::gtest fmt::fmt PkgConfig::SystemC
                                            PkgConfig::Highway nlohmann_json::nlohmann_json)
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

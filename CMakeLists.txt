cmake_minimum_required(VERSION 3.25)
project(packsim VERSION 0.2.0 LANGUAGES CXX)

option(PACKSIM_TESTS "Build the tests" OFF)
option(PACKSIM_PYTHON "Build the Python package" OFF)
option(PACKSIM_WERROR "Treat compiler warnings as errors" OFF)
# Most of a file's time goes to its headers, in the compiler and in clang-tidy alike.
option(CMAKE_UNITY_BUILD "Compile the files of each folder as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The libraries also go into Python's module, where nothing replaces their functions.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()

# Fused multiply-adds would make the chosen scales differ between hosts.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Werror=switch
                    -Wno-missing-field-initializers $<$<BOOL:${PACKSIM_WERROR}>:-Werror>)

# GCC 12 sees overlapping copies in std::string where there are none.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)
endif()

# In a unity build GCC takes every source for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

include(scripts/dependencies.cmake)
# Only their headers are used, so the installed package does not need them.
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(XXHash REQUIRED libxxhash>=0.8)

# The folder may include those that it uses, and all that those use; tests/folder_order.cmake holds
# it to that.
function(packsim_folder_rule folder)
  cmake_path(GET folder FILENAME name)
  set(allowed ${folder})
  foreach(used ${ARGN})
    get_property(theirs GLOBAL PROPERTY PACKSIM_ALLOWED_IN_${used})
    list(APPEND allowed ${theirs})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_property(GLOBAL PROPERTY PACKSIM_ALLOWED_IN_${name} ${allowed})
  list(JOIN allowed "+" rule)
  set_property(GLOBAL APPEND PROPERTY PACKSIM_FOLDER_RULES ${rule})
endfunction()

# A folder is one library, packsim_<name>, which USES other folders and NEEDS other libraries.
function(packsim_folder folder)
  cmake_parse_arguments(ARG "" "" "USES;NEEDS" ${ARGN})
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|shim)\\.cpp$")
  add_library(packsim_${name} STATIC ${sources})
  target_include_directories(packsim_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  set_property(GLOBAL APPEND PROPERTY PACKSIM_LIBRARIES packsim_${name})
  list(TRANSFORM ARG_USES PREPEND packsim_ OUTPUT_VARIABLE libraries)
  target_link_libraries(packsim_${name} PUBLIC ${libraries})
  packsim_folder_rule(${folder} ${ARG_USES})
  target_link_libraries(packsim_${name} PRIVATE fmt::fmt ${ARG_NEEDS})
endfunction()

set(json $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
packsim_folder(models/tensor)
packsim_folder(models/operand USES tensor)
packsim_folder(models/ops USES operand)
packsim_folder(models/workload USES ops)
packsim_folder(models/golden USES workload)
packsim_folder(sim/system USES tensor)
packsim_folder(sim/document USES tensor NEEDS yaml-cpp::yaml-cpp)
packsim_folder(sim/arch USES tensor)
packsim_folder(sim/program USES arch)
packsim_folder(sim/compiler/emit USES program workload)
packsim_folder(sim/compiler/window USES emit)
packsim_folder(sim/compiler/lower USES window)
packsim_folder(sim/compiler/mapper USES lower)
packsim_folder(sim/compiler/chain USES mapper)
packsim_folder(sim/compiler/graph USES chain)
packsim_folder(sim/datapath USES program NEEDS PkgConfig::Highway)
packsim_folder(sim/hardware USES datapath NEEDS PkgConfig::SystemC)
packsim_folder(sim/stream USES datapath system)
packsim_folder(sim/cosim USES hardware stream NEEDS PkgConfig::SystemC ${CMAKE_DL_LIBS})
packsim_folder(sim/run USES graph hardware cosim golden NEEDS Threads::Threads)
packsim_folder(sim/formats USES workload arch document system
               NEEDS ONNX::onnx_proto protobuf::libprotobuf)
packsim_folder(sim/explore USES run formats NEEDS ${json})
packsim_folder(sim/report USES explore NEEDS ${json})
packsim_folder(sim/api USES report)
packsim_folder(sim/verify USES api NEEDS ${json})
packsim_folder(sim/embed USES api NEEDS PkgConfig::SystemC)
packsim_folder(sim/cli USES verify NEEDS Threads::Threads)
packsim_folder_rule(sim/python api)

include(scripts/command_fields.cmake)
target_include_directories(packsim_program PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)

# These folders' sums are meant to wrap, and the first three's plain loops to be vectorised.
foreach(name operand golden datapath)
  target_compile_options(packsim_${name} PRIVATE $<$<CONFIG:Release>:-O3>)
endforeach()
foreach(name operand golden datapath ops workload)
  target_compile_options(packsim_${name} PRIVATE -fwrapv)
endforeach()
# Coverage and UBSan in the products' loops would make a checked run nine times as long again. ASan
# still watches them.
set_source_files_properties(models/golden/dot.cpp sim/datapath/product_kernel.cpp sim/datapath/vnni_kernel.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
             COMPILE_OPTIONS "$<$<CONFIG:Sanitize>:-O3;-fno-sanitize=undefined;-fprofile-exclude-files=.*>")
# Highway includes these files once for each instruction set.
set_target_properties(packsim_datapath PROPERTIES UNITY_BUILD OFF)
target_include_directories(packsim_system PRIVATE ${XXHash_INCLUDE_DIRS})
target_compile_definitions(packsim_report PUBLIC PACKSIM_VERSION="${PROJECT_VERSION}")

set(PACKSIM_CHART_JS /usr/share/javascript/chart.js/chart.min.js
    CACHE FILEPATH "Chart.js 3, which is copied into HTML reports")
target_compile_definitions(packsim_report PRIVATE PACKSIM_CHART_JS="${PACKSIM_CHART_JS}")

add_executable(packsim sim/cli/main.cpp)
target_link_libraries(packsim PRIVATE packsim_cli CLI11::CLI11)

# The program finds its data in ../share/packsim. In a build tree those are links to the sources.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/packsim)
set(data_folders configs workloads rtl sim/cosim/shim sim/report/web)
foreach(data ${data_folders})
  cmake_path(GET data FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${data} ${PROJECT_BINARY_DIR}/share/packsim/${name} SYMBOLIC)
endforeach()

include(scripts/install.cmake)
if(PACKSIM_PYTHON)
  include(scripts/python.cmake)
endif()

add_executable(host_limit EXCLUDE_FROM_ALL tests/bench/host_limit.cpp)
target_link_libraries(host_limit PRIVATE packsim_datapath PkgConfig::Highway)
target_compile_options(host_limit PRIVATE -fwrapv)

# Only scripts/fuzz.sh builds it, with Clang and the flags that it needs.
add_executable(packsim_fuzz EXCLUDE_FROM_ALL tests/fuzz/readers.cpp)
target_link_libraries(packsim_fuzz PRIVATE packsim_api -fsanitize=fuzzer)

if(PACKSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# What packsim's libraries link, for its own build and for its installed package.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
# Newer protobuf needs libraries that only its own package knows of; older ones have no package.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_package(ONNX REQUIRED)
# Older releases of these two give their targets without a namespace.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp INTERFACE IMPORTED)
  target_link_libraries(yaml-cpp::yaml-cpp INTERFACE yaml-cpp)
endif()
if(NOT TARGET ONNX::onnx_proto)
  add_library(ONNX::onnx_proto INTERFACE IMPORTED)
  target_link_libraries(ONNX::onnx_proto INTERFACE onnx_proto)
endif()
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
# Debian builds SystemC as C++17, and its headers check that at link time.
target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L)

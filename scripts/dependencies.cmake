# What packsim's libraries link, for its own build and for its installed package.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
# Debian builds SystemC as C++17, and its headers check that at link time.
target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L)

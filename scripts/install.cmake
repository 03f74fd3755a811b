# What `cmake --install` and `cpack` deliver: the program, its data, and the CMake package.
include(CMakePackageConfigHelpers)
set(package_folder lib/cmake/packsim)

install(TARGETS packsim DESTINATION bin)
install(DIRECTORY ${data_folders} DESTINATION share/packsim)
install(DIRECTORY docs DESTINATION share/doc/packsim)
install(FILES README.md DESTINATION share/doc/packsim)

get_property(libraries GLOBAL PROPERTY PACKSIM_LIBRARIES)
list(REMOVE_ITEM libraries packsim_cli packsim_verify)
install(TARGETS ${libraries} EXPORT packsim DESTINATION lib/packsim)
install(EXPORT packsim NAMESPACE packsim:: FILE libraries.cmake DESTINATION ${package_folder})
install(FILES sim/embed/device.h DESTINATION include/packsim)
write_basic_package_version_file(packsim-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES scripts/dependencies.cmake scripts/packsim-config.cmake
              ${PROJECT_BINARY_DIR}/packsim-config-version.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The packsim project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Simulator of a tensor-pack systolic accelerator")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libjs-chart.js)
# For the RTL, and for the CMake package.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "verilator, g++, make, zlib1g-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "pkg-config, libsystemc-dev, libyaml-cpp-dev, libhwy-dev, libfmt-dev, libonnx-dev, libprotobuf-dev")
include(CPack)

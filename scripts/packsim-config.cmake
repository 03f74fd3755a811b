# find_package(packsim) gives the target packsim::device.
if(TARGET packsim::device)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
get_filename_component(packsim_prefix ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)

add_library(packsim::device INTERFACE IMPORTED)
target_link_libraries(packsim::device INTERFACE packsim::packsim_embed PkgConfig::SystemC)
target_compile_features(packsim::device INTERFACE cxx_std_17)
target_include_directories(packsim::device INTERFACE ${packsim_prefix}/include)
target_compile_definitions(packsim::device INTERFACE PACKSIM_DATA_DIR="${packsim_prefix}/share/packsim")

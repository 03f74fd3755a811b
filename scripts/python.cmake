# The Python package: its module, and the install component `python`, which is all that a wheel holds.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS sim/python/*.cpp)
# In a domain of its own, so that it translates no exception of another package's.
nanobind_add_module(packsim_python NB_DOMAIN packsim NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK ${sources})
set_target_properties(packsim_python PROPERTIES OUTPUT_NAME _core)
target_link_libraries(packsim_python PRIVATE packsim_api fmt::fmt)
# It shows only its entry, and the one function without which SystemC's library does not load.
file(CONFIGURE OUTPUT python_symbols.map CONTENT "{ global: PyInit__core; sc_main; local: *; };")
target_link_options(packsim_python PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/python_symbols.map)
# nanobind's own library is neither ours to lint nor written for our warnings.
set_target_properties(nanobind-static-ps PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(nanobind-static-ps PRIVATE -w)

set(component COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY sim/python/ DESTINATION . ${component}
        FILES_MATCHING REGEX "\\.(py|pyi|typed)$" PATTERN __pycache__ EXCLUDE)
install(TARGETS packsim_python DESTINATION packsim ${component})
# An installation of the command within the package, whose data the module shares.
install(TARGETS packsim DESTINATION packsim/bin ${component})
install(DIRECTORY ${data_folders} DESTINATION packsim/share/packsim ${component})
if(EXISTS ${PACKSIM_CHART_JS})
  file(REAL_PATH ${PACKSIM_CHART_JS} chart_js)
  install(FILES ${chart_js} DESTINATION packsim/share/packsim/web RENAME chart.min.js ${component})
endif()
# A folder with the notices of other people's code in a wheel; scripts/wheel.sh gathers them.
if(PACKSIM_NOTICES)
  install(DIRECTORY ${PACKSIM_NOTICES}/ DESTINATION packsim/share/notices ${component})
endif()

# For tests and for work on the package: put the build's folder `python` on PYTHONPATH.
add_custom_target(python_package
  COMMAND ${CMAKE_COMMAND} -E rm -rf python
  COMMAND ${CMAKE_COMMAND} --install . --component python --prefix python
  DEPENDS packsim packsim_python)

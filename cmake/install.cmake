# The headers, the CMake package and the pkg-config file. An installation can be moved as a whole.
# The installed files must work with CMake 3.22, so the target has no file set.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/origami)
set(pkgconfig_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)

install(DIRECTORY include/ TYPE INCLUDE FILES_MATCHING PATTERN *.hpp PATTERN *.h)
install(FILES LICENSE TYPE DOC)

install(TARGETS origami EXPORT origami-targets)
install(EXPORT origami-targets NAMESPACE origami:: DESTINATION ${package_dir})
write_basic_package_version_file(origami-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
configure_file(cmake/origami-config.cmake.in origami-config.cmake @ONLY)
install(FILES cmake/origami-roc-targets.cmake ${PROJECT_BINARY_DIR}/origami-config.cmake
              ${PROJECT_BINARY_DIR}/origami-config-version.cmake DESTINATION ${package_dir})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig
           OUTPUT_VARIABLE include_dir_from_pkgconfig)
configure_file(cmake/origami.pc.in origami.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/origami.pc DESTINATION ${pkgconfig_dir})

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/belay)
get_property(linked GLOBAL PROPERTY BELAY_LINKED_DEPENDENCIES)
set(BELAY_IMPORTS "")
foreach(name IN LISTS linked)
  cmake_path(GET BELAY_${name}_LIBRARY FILENAME file)
  cmake_path(GET BELAY_${name}_LIBRARY PARENT_PATH folder)
  string(APPEND BELAY_IMPORTS "belay_import(${name} \"${file}\" \"${folder}\")\n")
endforeach()

configure_package_config_file(cmake/belay-config.cmake.in belay-config.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(belay-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY include/belay TYPE INCLUDE)
install(EXPORT belay-targets NAMESPACE belay:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/belay-config.cmake ${PROJECT_BINARY_DIR}/belay-config-version.cmake
        DESTINATION ${package_folder})

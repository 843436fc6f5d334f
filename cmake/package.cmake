# The CMake package of the engine: installed, inside a wheel, or beside an extension built in place.
include(CMakePackageConfigHelpers)

get_target_property(library_type stridewise TYPE)
get_target_property(linked stridewise LINK_LIBRARIES)
set(links_openmp FALSE)
if("OpenMP::OpenMP_CXX" IN_LIST linked)
  set(links_openmp TRUE)
endif()

set(package "${PROJECT_BINARY_DIR}/package")
configure_file(cmake/stridewise-config.cmake.in "${package}/stridewise-config.cmake" @ONLY)
write_basic_package_version_file("${package}/stridewise-config-version.cmake"
                                 COMPATIBILITY SameMajorVersion)

if(STRIDEWISE_PYTHON AND NOT SKBUILD)
  # It points into this build. Each build copies it, so that it stays in step with the extension.
  export(TARGETS stridewise NAMESPACE stridewise:: FILE "${package}/stridewise-targets.cmake")
  add_custom_target(
    stridewise_package_in_place ALL
    COMMAND "${CMAKE_COMMAND}" -E copy_directory "${package}"
            "${STRIDEWISE_PYTHON_DIR}/stridewise/engine/cmake"
    DEPENDS _engine
    COMMENT "Pointing `python -m stridewise --cmakedir` at this build")
endif()

if(NOT STRIDEWISE_INSTALL)
  return()
endif()

if(SKBUILD)
  set(library_dir stridewise/engine/lib)
  # Windows looks for a library beside the extension that needs it.
  set(runtime_dir stridewise)
  set(include_dir stridewise/engine/include)
  set(package_dir stridewise/engine/cmake)
  # A wheel cannot hold a link, and would store the library twice.
  set(links NAMELINK_SKIP)
else()
  include(GNUInstallDirs)
  set(library_dir "${CMAKE_INSTALL_LIBDIR}")
  set(runtime_dir "${CMAKE_INSTALL_BINDIR}")
  set(include_dir "${CMAKE_INSTALL_INCLUDEDIR}")
  set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/stridewise")
  set(links "")
endif()

install(TARGETS stridewise EXPORT stridewise-targets
        ARCHIVE DESTINATION "${library_dir}"
        LIBRARY DESTINATION "${library_dir}" ${links}
        RUNTIME DESTINATION "${runtime_dir}"
        INCLUDES DESTINATION "${include_dir}")
install(DIRECTORY cpp/include/ DESTINATION "${include_dir}")
install(EXPORT stridewise-targets NAMESPACE stridewise:: DESTINATION "${package_dir}")
install(FILES "${package}/stridewise-config.cmake" "${package}/stridewise-config-version.cmake"
        DESTINATION "${package_dir}")

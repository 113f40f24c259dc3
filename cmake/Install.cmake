# The build folder is laid out as an installation is, so that `penstock new` and find_package work
# from either.
include(CMakePackageConfigHelpers)

set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/penstock)
file(MAKE_DIRECTORY ${package_folder} ${PROJECT_BINARY_DIR}/share/penstock)
configure_file(cmake/penstock-config.cmake ${package_folder}/ COPYONLY)
configure_file(cmake/Plugin.cmake ${package_folder}/ COPYONLY)
write_basic_package_version_file(${package_folder}/penstock-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)

# A program that embeds Penstock must load the C++ library that Penstock's dependencies need.
cmake_path(GET pkgcfg_lib_rdkafka_rdkafka PARENT_PATH dependency_folder)
file(CONFIGURE OUTPUT ${package_folder}/penstock-libraries.cmake CONTENT [[
target_link_options(penstock::runtime INTERFACE "LINKER:-rpath,@dependency_folder@")
]] @ONLY)

file(CREATE_LINK ${PROJECT_SOURCE_DIR}/framework/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/framework/template
     ${PROJECT_BINARY_DIR}/share/penstock/template SYMBOLIC)

# `lib` on every system: the built-in plugins are looked for there.
set_target_properties(penstock PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS penstock RUNTIME DESTINATION bin)
install(DIRECTORY ${package_folder} DESTINATION lib/cmake)
install(DIRECTORY framework/include/penstock DESTINATION include)
# Side by side as in the source, so that the links between them hold.
install(DIRECTORY framework/template config docs examples DESTINATION share/penstock
        PATTERN build EXCLUDE)
install(DIRECTORY docker/kubernetes DESTINATION share/penstock/docker)

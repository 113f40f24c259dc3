find_package(CURL 7.85 REQUIRED)
find_package(simdjson CONFIG REQUIRED)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)

# Builds the folder NAME as lib/penstock/NAME.so, the target NAME_plugin, linked to the other
# arguments. A built-in sees nothing of Penstock but the public SDK.
function(penstock_built_in name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  penstock_add_plugin(${name}_plugin ${sources})
  target_link_libraries(${name}_plugin PRIVATE ${ARGN})
  target_compile_definitions(${name}_plugin PRIVATE PENSTOCK_VERSION="${PROJECT_VERSION}")
  set_target_properties(${name}_plugin PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/penstock
    INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(penstock ${name}_plugin)
  install(TARGETS ${name}_plugin LIBRARY DESTINATION lib/penstock)
endfunction()

penstock_built_in(jsonl absl::cleanup absl::strings)
penstock_built_in(forward)
penstock_built_in(http CURL::libcurl absl::flat_hash_set absl::strings Threads::Threads)
penstock_built_in(postgres PkgConfig::libpq simdjson::simdjson absl::flat_hash_map absl::strings
                  absl::time Threads::Threads)

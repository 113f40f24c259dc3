file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(penstock ${sources})
target_compile_definitions(penstock PRIVATE PENSTOCK_VERSION="${PROJECT_VERSION}")
target_link_libraries(penstock PRIVATE
  penstock_allocator penstock_runtime penstock_observe penstock_plugin penstock_config
  CLI11::CLI11 nlohmann_json::nlohmann_json)
# Parsing a command line gains nothing from the optimiser, which takes long over CLI11.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

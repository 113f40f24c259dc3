penstock_module(observe penstock_core prometheus-cpp::core spdlog::spdlog)
target_link_libraries(penstock_observe PRIVATE
  penstock_config penstock_kafka absl::cleanup absl::strings httplib::httplib
  nlohmann_json::nlohmann_json)
target_compile_definitions(penstock_observe PRIVATE PENSTOCK_VERSION="${PROJECT_VERSION}")
# A few requests a second gain nothing from the optimiser, which takes long over httplib.
set_source_files_properties(http.cpp PROPERTIES COMPILE_OPTIONS -O0)

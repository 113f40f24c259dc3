penstock_module(plugin penstock_core penstock_config prometheus-cpp::core spdlog::spdlog absl::strings absl::time
                ${CMAKE_DL_LIBS})
target_link_libraries(penstock_plugin PRIVATE nlohmann_json::nlohmann_json)

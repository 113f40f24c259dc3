penstock_module(plugin penstock_core prometheus-cpp::core spdlog::spdlog absl::strings absl::time
                ${CMAKE_DL_LIBS})

penstock_tests(config penstock_config nlohmann_json::nlohmann_json)
target_compile_definitions(config_tests PRIVATE PENSTOCK_SOURCE="${PROJECT_SOURCE_DIR}")

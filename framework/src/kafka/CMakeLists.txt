penstock_module(kafka penstock_core PkgConfig::rdkafka spdlog::spdlog absl::statusor absl::strings)

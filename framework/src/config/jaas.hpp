#pragma once

#include <string_view>

#include "config/settings.hpp"

namespace penstock::config {

/// The librdkafka properties that log in as this `sasl.jaas.config` does. Throws `Invalid`.
Properties translate_jaas(std::string_view jaas);

}  // namespace penstock::config

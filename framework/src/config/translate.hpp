#pragma once

#include <filesystem>
#include <vector>

#include "config/property.hpp"

namespace penstock::config {

/// Puts the properties of one map or file under librdkafka's names, checks each by itself, and
/// drops with a notice those that have no effect. An empty value stays, since it unsets what a
/// source of lower rank gave. Relative paths start at `directory`.
PropertySet translate(const std::vector<Property>& written, const std::filesystem::path& directory,
                      Report& report);

}  // namespace penstock::config

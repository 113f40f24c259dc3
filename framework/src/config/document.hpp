#pragma once

#include <filesystem>
#include <string>

#include "config/report.hpp"
#include "config/settings.hpp"

namespace penstock::config {

/// Reads YAML into a tree, with aliases, merge keys and `${...}` resolved. Faults that leave the
/// tree whole go to `report`; bad syntax or a passed limit throws `Error`.
Node read_document(const std::string& yaml, const std::string& name,
                   const std::filesystem::path& directory, Report& report);

}  // namespace penstock::config

#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace penstock::cli {

struct StatusStyle {
    /// Draw each window as a bar, and put the partitions that need attention first.
    bool live = false;
    /// The most partitions of a pipeline to list.
    std::size_t rows = std::string::npos;
};

/// A worker's status document, as tables for people.
std::string render_status(const nlohmann::ordered_json& status, StatusStyle style);

}  // namespace penstock::cli

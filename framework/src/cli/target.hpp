#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace penstock::cli {

/// A topic, a partition or a record, as `TOPIC[/PARTITION[@OFFSET]]` names it.
struct Target {
    std::string topic;
    std::optional<std::int32_t> partition;
    std::optional<std::int64_t> offset;
};

/// Throws `UsageError`.
Target parse_target(const std::string& text);

}  // namespace penstock::cli

#pragma once

#include <string>
#include <string_view>

namespace penstock::config {

/// A topic pattern, rewritten to mean the same to librdkafka, which matches with POSIX expressions
/// under the classic protocol, and to the broker, which uses RE2 under the newer one. It has no
/// anchors, and must match a whole name. Throws `Invalid` for what either cannot do.
std::string portable_pattern(std::string_view pattern);

/// `pattern` is a portable one.
bool pattern_matches(const std::string& pattern, const std::string& topic);

}  // namespace penstock::config

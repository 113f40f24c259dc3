#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "config/report.hpp"
#include "core/control.hpp"
#include "core/time.hpp"

/// Quantities as people type them. Each parser throws `Invalid`, whose message follows the name
/// of the setting or argument: "timeout" + " needs a unit, such as 2s or 500ms".
namespace penstock::config {

/// `10000` or `10_000`; always decimal.
std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most);

/// `500ms`, `1.5s`, `2 min`, `1h30m`, `7d`; at most a year.
core::Duration parse_duration(std::string_view text);

/// `4096`, `64MiB`, `1.5 GB`.
std::size_t parse_size(std::string_view text);

/// `2000/s`, `30/min`, `5/100ms`; gives a number a second.
double parse_rate(std::string_view text);

/// ISO 8601 with a zone, a date (its start in UTC), or milliseconds since 1970.
core::Position parse_time(std::string_view text);

/// Each gives text that its parser reads back.
std::string format_duration(core::Duration duration);
std::string format_size(std::size_t bytes);
std::string format_time(std::int64_t epoch_milliseconds);

}  // namespace penstock::config

#include "config/units.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

namespace penstock::config {
namespace {

struct Unit {
    /// The first is the one that we print.
    std::string_view names;
    double factor;
};

constexpr Unit time_units[] = {
    {"d day days", 86'400e9},
    {"h hr hour hours", 3'600e9},
    {"m min mins minute minutes", 60e9},
    {"s sec secs second seconds", 1e9},
    {"ms msec millis millisecond milliseconds", 1e6},
    {"us \u00B5s", 1e3},
    {"ns", 1},
};
constexpr Unit size_units[] = {
    {"GiB Gi", 1 << 30}, {"MiB Mi", 1 << 20}, {"KiB Ki", 1 << 10}, {"GB", 1e9},
    {"MB", 1e6},         {"kB", 1e3},         {"B byte bytes", 1},
};
constexpr double year = 365 * time_units[0].factor;
constexpr double tebibyte = 1024 * size_units[0].factor;

/// Removes a number from the start of `text`.
std::optional<double> take_number(std::string_view& text) {
    const auto digits = text.substr(0, text.find_first_not_of("0123456789._"));
    text = absl::StripAsciiWhitespace(text.substr(digits.size()));
    double number = 0;
    if (!absl::SimpleAtod(absl::StrReplaceAll(digits, {{"_", ""}}), &number)) return std::nullopt;
    return number;
}

/// Removes a unit from the start of `text`, and gives its factor.
std::optional<double> take_unit(std::string_view& text, std::span<const Unit> units) {
    const auto word = text.substr(0, text.find_first_of("0123456789 "));
    text = absl::StripAsciiWhitespace(text.substr(word.size()));
    for (const auto& [names, factor] : units) {
        for (const std::string_view name : absl::StrSplit(names, ' ')) {
            if (absl::EqualsIgnoreCase(name, word)) return factor;
        }
    }
    return std::nullopt;
}

std::string in_largest_unit(std::uint64_t amount, std::span<const Unit> units) {
    const auto unit = std::ranges::find_if(units, [&](const Unit& candidate) {
        return amount % static_cast<std::uint64_t>(candidate.factor) == 0;
    });
    return absl::StrCat(amount / static_cast<std::uint64_t>(unit->factor),
                        unit->names.substr(0, unit->names.find(' ')));
}

std::optional<absl::Time> time_in(std::span<const char* const> formats, std::string text) {
    // Abseil also reads "infinite-future", and years of any length.
    if (text.size() < 10 || text.find_first_not_of("0123456789") != 4) return std::nullopt;
    if (text.size() > 10 && text[10] == ' ') text[10] = 'T';
    absl::StrReplaceAll({{"UTC", "Z"}, {" ", ""}}, &text);
    for (const char* format : formats) {
        if (absl::Time time; absl::ParseTime(format, text, &time, nullptr)) return time;
    }
    return std::nullopt;
}

}  // namespace

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
    std::uint64_t count = 0;
    const bool whole = absl::SimpleAtoi(absl::StrReplaceAll(text, {{"_", ""}}), &count);
    if (whole && count >= least && count <= most) return count;
    throw Invalid{absl::StrCat("must be a whole number from ", least, " to ", most)};
}

core::Duration parse_duration(std::string_view text) {
    text = absl::StripAsciiWhitespace(text);
    if (text == "0") return {};
    if (text.starts_with('-')) throw Invalid{"cannot be negative"};
    double total = 0;
    do {
        const auto number = take_number(text);
        if (number && text.empty()) throw Invalid{"needs a unit, such as 2s or 500ms"};
        const auto factor = take_unit(text, time_units);
        if (!number || !factor) {
            throw Invalid{"must be a duration in ms, s, m, h or d, such as 1.5s or 500ms"};
        }
        total += *number * *factor;
    } while (!text.empty());
    if (total > year) throw Invalid{"must be at most 365d"};
    return core::Duration{std::llround(total)};
}

std::size_t parse_size(std::string_view text) {
    text = absl::StripAsciiWhitespace(text);
    const auto number = take_number(text);
    const auto factor = text.empty() ? 1 : take_unit(text, size_units);
    if (!number || !factor || !text.empty()) {
        throw Invalid{"must be a size in B, KiB, MiB, GiB, kB, MB or GB, such as 64MiB"};
    }
    if (*number * *factor > tebibyte) throw Invalid{"must be at most 1024GiB"};
    return std::llround(*number * *factor);
}

double parse_rate(std::string_view text) {
    text = absl::StripAsciiWhitespace(text);
    const auto count = take_number(text);
    if (!count || !text.starts_with('/') || text.size() == 1) {
        throw Invalid{"needs a number and a period, such as 2000/s or 30/min"};
    }
    const auto period = absl::StripAsciiWhitespace(text.substr(1));
    const auto* implied = absl::ascii_isalpha(period.front()) ? "1" : "";
    const double rate = *count / core::seconds(parse_duration(absl::StrCat(implied, period)));
    if (rate >= 1.0 / 86'400 && rate <= 1e9) return rate;
    throw Invalid{"must be from 1/d to 1000000000/s; leave it out for no limit"};
}

core::Position parse_time(std::string_view text) {
    constexpr const char* zoned[] = {"%Y-%m-%d%ET%H:%M:%E*S%Ez", "%Y-%m-%d%ET%H:%M%Ez", "%Y-%m-%d"};
    constexpr const char* unzoned[] = {"%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d%ET%H:%M"};
    const std::string trimmed{absl::StripAsciiWhitespace(text)};
    std::int64_t milliseconds = 0;
    if (absl::SimpleAtoi(trimmed, &milliseconds)) {
        // Seconds or microseconds would quietly mean 1970 or the far future.
        if (milliseconds != 0 && (milliseconds < 100'000'000'000 || trimmed.size() > 13)) {
            throw Invalid{"as a number must be milliseconds since 1970, such as 1767225600000"};
        }
    } else if (const auto time = time_in(zoned, trimmed)) {
        milliseconds = std::max<std::int64_t>(absl::ToUnixMillis(*time), 0);
    } else if (time_in(unzoned, trimmed)) {
        throw Invalid{"needs a time zone: add Z for UTC, or an offset such as +02:00"};
    } else {
        throw Invalid{"must be a time such as 2026-01-31T09:00:00Z, or milliseconds since 1970"};
    }
    return {core::Position::Kind::Timestamp, milliseconds};
}

std::string format_duration(core::Duration duration) {
    return duration.count() == 0 ? "0s" : in_largest_unit(duration.count(), time_units);
}

std::string format_size(std::size_t bytes) { return in_largest_unit(bytes, size_units); }

std::string format_time(std::int64_t epoch_milliseconds) {
    const auto time = absl::FromUnixMillis(epoch_milliseconds);
    return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone());
}

}  // namespace penstock::config

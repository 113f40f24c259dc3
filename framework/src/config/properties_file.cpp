#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "config/property.hpp"
#include "config/text.hpp"

namespace penstock::config {
namespace {

std::string_view skip_blanks(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(" \t\f"), text.size()));
}

/// Whether a line ends in a backslash that is not itself escaped.
bool continues(std::string_view line) {
    return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

/// Removes a run of `\uXXXX`, which is decoded as one because a character may take two.
std::string take_unicode(std::string_view& text) {
    std::string units;
    while (absl::ConsumePrefix(&text, "\\u")) {
        std::string unit;
        if (text.size() < 4 || !absl::HexStringToBytes(text.substr(0, 4), &unit)) {
            throw Invalid{R"(has \u without four hex digits; write a backslash as \\)"};
        }
        units += unit;
        text.remove_prefix(4);
    }
    const auto decoded = to_utf8(units, "UTF-16BE");
    if (!decoded || decoded->find('\0') != std::string::npos) {
        throw Invalid{R"(has a \u escape that is not a character)"};
    }
    return *decoded;
}

/// Removes text up to the first unescaped one of `stops`, and gives it with escapes resolved.
std::string take_until(std::string_view& text, std::string_view stops) {
    constexpr std::string_view letters = "tnrf";
    constexpr std::string_view controls = "\t\n\r\f";
    std::string result;
    while (!text.empty() && stops.find(text.front()) == std::string_view::npos) {
        if (text.starts_with("\\u")) {
            result += take_unicode(text);
            continue;
        }
        const bool escaped = text.size() > 1 && absl::ConsumePrefix(&text, "\\");
        const auto letter = escaped ? letters.find(text.front()) : std::string_view::npos;
        result += letter == std::string_view::npos ? text.front() : controls[letter];
        text.remove_prefix(1);
    }
    return result;
}

Property parse_entry(std::string_view line, const std::string& place) {
    auto name = take_until(line, "=: \t\f");
    line = skip_blanks(line);
    if (line.starts_with('=') || line.starts_with(':')) line.remove_prefix(1);
    // Kafka trims every value, passwords included.
    return {std::move(name), std::string{absl::StripAsciiWhitespace(take_until(line, ""))}, place};
}

/// Java's older readers take ISO 8859-1, and its newer ones UTF-8 where the bytes allow it.
std::string decode(std::string_view text) {
    if (const auto utf8 = to_utf8(text, "UTF-8")) return *utf8;
    if (const auto latin1 = to_utf8(text, "ISO-8859-1")) return *latin1;
    throw Invalid{"is not UTF-8; save it as UTF-8"};
}

}  // namespace

std::vector<Property> parse_properties(std::string_view bytes, const std::string& name,
                                       Report& report) {
    std::string text;
    report.attempt(name, "the file", [&] { text = decode(settings_text(bytes, name, report)); });
    const std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
    std::vector<Property> properties;
    for (std::size_t next = 0; next < lines.size();) {
        auto line = skip_blanks(lines[next++]);
        if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
        const auto place = absl::StrCat(name, ":", next);
        std::string entry;
        while (continues(line)) {
            entry += line.substr(0, line.size() - 1);
            line = next < lines.size() ? skip_blanks(lines[next++]) : "";
        }
        entry += line;
        if (entry.empty()) continue;
        report.attempt(place, "this line",
                       [&] { properties.push_back(parse_entry(entry, place)); });
    }
    return properties;
}

}  // namespace penstock::config

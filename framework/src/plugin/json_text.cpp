#include "plugin/json_text.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace penstock::plugin::json_text {

using nlohmann::json;

namespace {

/// The likely cause of a syntax error at the `column`th byte, counting from 1.
std::string_view hint(std::string_view text, std::size_t column) {
    const char found = text[column - 1];
    const auto before = absl::StripAsciiWhitespace(text.substr(0, column - 1));
    if (found == '`') return "``` is Markdown's, so remove such lines";
    if (found == 'N' || found == 'I') return "JSON has no NaN or Infinity, and text needs quotes";
    if (found == ',' || before.ends_with(',')) return "look for a stray comma";
    return "names and text need straight double quotes";
}

}  // namespace

void check(std::string_view text, int deepest_nesting) try {
    // The parser would take one for the end of its input.
    if (text.find('\0') != std::string_view::npos) throw std::invalid_argument{"has a NUL byte"};
    const auto discard = [&](int depth, json::parse_event_t, json&) {
        if (depth <= deepest_nesting) return false;
        throw std::invalid_argument{fmt::format("is nested more than {} deep", deepest_nesting)};
    };
    [[maybe_unused]] const auto nothing = json::parse(text, discard);
} catch (const json::parse_error& error) {
    throw std::invalid_argument{
        error.byte > text.size() ? "ends before its JSON does; put each record on one line"
                                 : fmt::format("is not valid JSON at column {}; {}", error.byte,
                                               hint(text, std::max<std::size_t>(error.byte, 1)))};
} catch (const json::out_of_range&) {
    throw std::invalid_argument{"has a number that is too large"};
}

/// Also splits an object, into its names and values in turn.
std::vector<std::string_view> items(std::string_view array) {
    std::vector<std::string_view> parts;
    std::size_t start = 1;
    int depth = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < array.size(); ++i) {
        const char c = array[i];
        if (c == '\\') ++i;
        if (c == '"') in_string = !in_string;
        if (in_string) continue;
        depth += int{c == '[' || c == '{'} - int{c == ']' || c == '}'};
        if (depth > 1 || (depth == 1 && c != ',' && c != ':')) continue;
        const auto part = absl::StripAsciiWhitespace(array.substr(start, i - start));
        if (!part.empty()) parts.push_back(part);
        start = i + 1;
    }
    return parts;
}

std::vector<std::pair<std::string, std::string_view>> members(std::string_view object) {
    const auto parts = items(object);
    std::vector<std::pair<std::string, std::string_view>> pairs;
    for (std::size_t i = 0; i < parts.size(); i += 2) {
        pairs.emplace_back(unquote(parts[i]), parts[i + 1]);
    }
    return pairs;
}

std::string unquote(std::string_view string) {
    if (string.find('\\') != std::string_view::npos) return json::parse(string).get<std::string>();
    return std::string{string.substr(1, string.size() - 2)};
}

}  // namespace penstock::plugin::json_text

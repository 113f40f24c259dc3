#include "config/field.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "config/text.hpp"

namespace penstock::config {

const std::string& scalar_of(const Node& node) {
    if (node.kind == Node::Kind::List || node.kind == Node::Kind::Map) {
        throw Invalid{"must be one value, not a list or a map"};
    }
    if (node.scalar.empty()) throw Invalid{"has no value; give one, or remove the key"};
    return node.scalar;
}

std::vector<std::string> items_of(const Node& node) {
    if (node.kind == Node::Kind::Map) throw Invalid{"must be a list, such as [a, b]"};
    auto items = split_list(node.scalar);
    for (const auto& child : node.children) {
        if (child.kind != Node::Kind::Scalar) throw Invalid{"must list plain values"};
        std::ranges::move(split_list(child.scalar), std::back_inserter(items));
    }
    if (items.empty()) throw Invalid{"is empty; give at least one value"};
    return items;
}

std::string show_list(const std::vector<std::string>& items) {
    return items.empty() ? "" : absl::StrCat("[", absl::StrJoin(items, ", "), "]");
}

namespace {

constexpr auto text_schema = R"({"type": ["string", "number"], "minLength": 1})";

const std::string& line_of(const Node& node) {
    const auto& text = scalar_of(node);
    if (std::ranges::any_of(text, absl::ascii_iscntrl)) {
        throw Invalid{"must be one line, with no control characters"};
    }
    return text;
}

}  // namespace

Field text_field(std::string& target) {
    return {text_schema, [&target](const Node& node) { target = line_of(node); },
            [&target] { return target; }};
}

Field text_field(std::optional<std::string>& target) {
    return {text_schema, [&target](const Node& node) { target = line_of(node); },
            [&target] { return target.value_or(""); }};
}

Field duration_field(core::Duration& target, core::Duration least) {
    const auto read = [&target, least](const Node& node) {
        const auto duration = parse_duration(scalar_of(node));
        if (duration < least) throw Invalid{"must be at least " + format_duration(least)};
        target = duration;
    };
    return {R"({"anyOf": [{"type": "string", "pattern": "^(([0-9._]+ *[^0-9._ ]+ *)+|0)$"},
                          {"const": 0}]})",
            read, [&target] { return format_duration(target); }};
}

Field size_field(std::size_t& target, std::size_t least) {
    const auto read = [&target, least](const Node& node) {
        const auto size = parse_size(scalar_of(node));
        if (size < least) throw Invalid{"must be at least " + format_size(least)};
        target = size;
    };
    return {absl::StrCat(R"({"type": ["string", "integer"], "pattern": "^[0-9._]+ *[A-Za-z]*$",)",
                         R"("minimum": )", least, "}"),
            read, [&target] { return format_size(target); }};
}

Field rate_field(std::optional<double>& target) {
    return {R"({"type": "string", "pattern": "^[0-9._]+ */.+$"})",
            [&target](const Node& node) { target = parse_rate(scalar_of(node)); },
            [&target] { return target ? absl::StrCat(*target, "/s") : ""; }};
}

Field map_field(const Node*& target, std::string schema) {
    const auto read = [&target](const Node& node) {
        if (node.kind != Node::Kind::Map && node.kind != Node::Kind::Null) {
            throw Invalid{"must be a map, with a line of `name: value` for each entry"};
        }
        target = &node;
    };
    return {std::move(schema), read, [] { return ""; }};
}

Field count_field(std::function<void(std::size_t)> set,
                  std::function<std::optional<std::size_t>()> get, std::size_t most) {
    const auto read = [set = std::move(set), most](const Node& node) {
        const auto number = absl::StripSuffix(scalar_of(node), " records");
        set(parse_count(absl::StripSuffix(number, " record"), 1, most));
    };
    return {absl::StrCat(R"({"type": ["integer", "string"], "minimum": 1, "maximum": )", most,
                         R"(, "pattern": "^[0-9_]+( records?)?$"})"),
            read, [get = std::move(get)] { return get() ? absl::StrCat(*get()) : ""; }};
}

Field choice_field(std::function<void(std::size_t)> set, std::function<std::size_t()> get,
                   const std::vector<std::string>& names) {
    return {absl::StrCat(R"({"enum": [")", absl::StrJoin(names, R"(", ")"), R"("]})"),
            [set = std::move(set), names](const Node& node) {
                const auto found = std::ranges::find(names, absl::AsciiStrToLower(scalar_of(node)));
                if (found == names.end()) {
                    throw Invalid{absl::StrCat("must be one of ", absl::StrJoin(names, ", "),
                                               suggestion(node.scalar, names))};
                }
                set(found - names.begin());
            },
            [get = std::move(get), names] { return names[get()]; }};
}

}  // namespace penstock::config

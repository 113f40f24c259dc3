#include "config/property.hpp"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "config/field.hpp"

namespace penstock::config {

std::int64_t Property::number() const {
    std::int64_t result = 0;
    return absl::SimpleAtoi(value, &result) ? result : 0;
}

Property* PropertySet::find(std::string_view name) {
    const auto found = entries.find(name);
    return found == entries.end() ? nullptr : &found->second;
}

std::string PropertySet::value(std::string_view name, std::string_view otherwise) const {
    const auto found = entries.find(name);
    return found == entries.end() ? std::string{otherwise} : found->second.value;
}

std::optional<Property> PropertySet::take(std::string_view name) {
    const auto found = entries.find(name);
    if (found == entries.end()) return std::nullopt;
    return std::move(entries.extract(found).mapped());
}

void PropertySet::set(const std::string& name, std::string value, std::string place) {
    entries[name] = {name, std::move(value), std::move(place)};
}

void PropertySet::set_default(const std::string& name, std::string value) {
    entries.try_emplace(name, Property{name, std::move(value)});
}

std::vector<Property> properties_of(const Node* map, Report& report) {
    std::vector<Property> properties;
    if (map == nullptr) return properties;
    for (const auto& node : map->children) {
        report.attempt(node.place, quoted_name(node.key), [&] {
            if (node.kind == Node::Kind::Map) {
                throw Invalid{"must be one value; write a property's whole name, with its dots"};
            }
            const auto value =
                node.children.empty() ? node.scalar : absl::StrJoin(items_of(node), ",");
            properties.push_back({node.key, value, node.place});
        });
    }
    return properties;
}

std::string shown_value(std::string_view name, const std::string& value) {
    constexpr std::string_view secrets[] = {"password", "passphrase", "secret",    ".pem",
                                            ".config",  "extensions", "kinit.cmd", "username"};
    const auto is_in_name = [&](std::string_view word) { return absl::StrContains(name, word); };
    const bool may_hold_login = name.ends_with(".url") && value.find_first_of("@?") != value.npos;
    return may_hold_login || std::ranges::any_of(secrets, is_in_name) ? hidden : value;
}

}  // namespace penstock::config

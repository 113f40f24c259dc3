#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "config/keys.hpp"

namespace penstock::config {
namespace {

/// The names that may stand in the map whose paths start with `prefix`.
std::vector<std::string> names_under(const std::vector<Key>& keys, std::string_view prefix) {
    std::vector<std::string> names;
    for (const auto& key : keys) {
        if (!key.path.starts_with(prefix)) continue;
        const auto rest = key.path.substr(prefix.size());
        const auto name = rest.substr(0, rest.find('.'));
        if (names.empty() || names.back() != name) names.emplace_back(name);
    }
    return names;
}

/// Where a key of this name belongs, if it is only in the wrong place.
std::string proper_place(const std::string& name, const std::vector<Key>& keys) {
    for (const auto& key : keys) {
        if (!key.path.ends_with("." + name) && key.path != name) continue;
        if (key.path == name && name.find('.') == std::string::npos) return "; indent it less";
        const auto dot = key.path.find('.');
        return absl::StrCat("; write it as ", key.path.substr(0, dot), ": {",
                            key.path.substr(dot + 1), ": ...}");
    }
    return "";
}

std::string remedy(const std::string& name, const std::vector<std::string>& names,
                   const std::vector<Key>& keys) {
    if (name.find(':') != std::string::npos) return "; put a space after the colon";
    if (auto place = proper_place(name, keys); !place.empty()) return place;
    if (auto close = suggestion(name, names); !close.empty()) return close;
    return "; the keys here are " + absl::StrJoin(names, ", ");
}

void read_map(const Node& map, const std::string& prefix, const std::vector<Key>& keys,
              Places& places, Report& report) {
    const auto names = names_under(keys, prefix);
    if (map.kind == Node::Kind::Scalar || map.kind == Node::Kind::List) {
        const auto subject = map.key.empty() ? "the file" : map.key;
        report.error(map.place, absl::StrCat(subject, " must be a map; its keys are ",
                                             absl::StrJoin(names, ", ")));
        return;
    }
    for (const auto& node : map.children) {
        // A home for anchors, as in Compose files.
        if (prefix.empty() && node.key.starts_with("x-")) continue;
        if (std::ranges::find(names, node.key) == names.end()) {
            report.error(node.key_place, absl::StrCat("unknown key ", quoted_name(node.key),
                                                      remedy(node.key, names, keys)));
            continue;
        }
        const auto path = prefix + node.key;
        places[path] = node.place;
        if (const auto key = std::ranges::find(keys, path, &Key::path); key != keys.end()) {
            report.attempt(node.place, path, [&] { key->field.read(node); });
        } else {
            read_map(node, path + '.', keys, places, report);
        }
    }
}

}  // namespace

Places read_keys(const Node& map, const std::vector<Key>& keys, Report& report) {
    Places places;
    read_map(map, "", keys, places, report);
    return places;
}

}  // namespace penstock::config

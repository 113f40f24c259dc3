#include "plugin/config_tree.hpp"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "config/units.hpp"
#include "plugin/bytes.hpp"

namespace penstock::plugin {
namespace {

using Kind = config::Node::Kind;

std::int32_t kind_of(const config::Node& node) {
    switch (node.kind) {
        case Kind::Scalar:
            return PENSTOCK_SCALAR;
        case Kind::List:
            return PENSTOCK_LIST;
        case Kind::Map:
            return PENSTOCK_MAP;
        default:
            return PENSTOCK_NULL;
    }
}

// No message quotes the value, which may be a secret.

const char* to_integer(const penstock_config* node, std::int64_t* value) {
    return absl::SimpleAtoi(view(node->text), value) ? nullptr : "must be a whole number";
}

const char* to_number(const penstock_config* node, double* value) {
    const bool valid = absl::SimpleAtod(view(node->text), value) && std::isfinite(*value);
    return valid ? nullptr : "must be a number";
}

const char* to_boolean(const penstock_config* node, int* value) {
    *value = absl::EqualsIgnoreCase(view(node->text), "true") ? 1 : 0;
    const bool valid = *value == 1 || absl::EqualsIgnoreCase(view(node->text), "false");
    return valid ? nullptr : "must be true or false";
}

const char* to_duration(const penstock_config* node, std::int64_t* nanoseconds) try {
    *nanoseconds = config::parse_duration(view(node->text)).count();
    return nullptr;
} catch (const config::Invalid&) {
    return "must be a duration with a unit, such as 2s or 500ms, of at most a year";
}

}  // namespace

ConfigTree::ConfigTree(const config::Node& node, std::string node_path,
                       const std::string& fallback_place)
    : penstock_config{},
      key_{node.key},
      text_{node.scalar},
      key_place_{node.key_place.empty() ? fallback_place : node.key_place},
      place_{node.place.empty() ? key_place_ : node.place},
      path_{std::move(node_path)} {
    for (const auto& child : node.children) {
        auto child_path = node.kind == Kind::Map ? fmt::format("{}.{}", path_, child.key)
                                                 : fmt::format("{}[{}]", path_, children_.size());
        children_.push_back(std::make_unique<ConfigTree>(child, std::move(child_path), place_));
    }
    static_cast<penstock_config&>(*this) = {.kind = kind_of(node),
                                            .key = key_.c_str(),
                                            .text = {text_.c_str(), text_.size()},
                                            .size = children_.size(),
                                            .place = place_.c_str(),
                                            .path = path_.c_str()};
}

const penstock_config* ConfigTree::read() const {
    read_.store(true, std::memory_order_relaxed);
    return this;
}

const penstock_config* ConfigTree::find(std::string_view name) const {
    for (const auto& child : children_) {
        if (child->key_ == name) return child->read();
    }
    const std::scoped_lock lock{mutex_};
    if (missed_.size() < 100 && std::ranges::count(missed_, name) == 0) missed_.emplace_back(name);
    return nullptr;
}

std::vector<std::string> ConfigTree::unread(const std::string& plugin, bool only_misspelt) const {
    const std::scoped_lock lock{mutex_};
    std::vector<std::string> lines;
    for (const auto& child : children_) {
        if (child->read_.load(std::memory_order_relaxed)) {
            std::ranges::move(child->unread(plugin, only_misspelt), std::back_inserter(lines));
            continue;
        }
        const auto hint = config::suggestion(child->key_, missed_);
        if (hint.empty() && only_misspelt) continue;
        const auto what =
            kind == PENSTOCK_MAP ? "the key " + config::quoted_name(child->key_) : child->path_;
        lines.push_back(fmt::format("{}: plugin \"{}\" does not read {}{}", child->key_place_,
                                    plugin, what,
                                    hint.empty() ? "; check its spelling, or remove it" : hint));
    }
    return lines;
}

void ConfigTree::offer(penstock_host& host) {
    host.config_find = [](const penstock_config* map, penstock_bytes name) {
        const bool is_map = map != nullptr && map->kind == PENSTOCK_MAP;
        return is_map ? static_cast<const ConfigTree*>(map)->find(view(name)) : nullptr;
    };
    host.config_at = [](const penstock_config* parent, std::size_t index) {
        const bool exists = parent != nullptr && index < parent->size;
        return exists ? static_cast<const ConfigTree*>(parent)->children_[index]->read() : nullptr;
    };
    host.config_integer = to_integer;
    host.config_number = to_number;
    host.config_boolean = to_boolean;
    host.config_duration = to_duration;
}

}  // namespace penstock::plugin

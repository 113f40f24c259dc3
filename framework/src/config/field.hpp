#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "config/units.hpp"

namespace penstock::config {

/// A kind of value, bound to the variable that receives it.
struct Field {
    /// A JSON Schema for the value.
    std::string schema;
    /// Throws `Invalid`.
    std::function<void(const Node&)> read;
    /// The variable as YAML would give it, or nothing if it is unset.
    std::function<std::string()> show;
};

/// The text of a single value, which is not empty. Throws `Invalid`.
const std::string& scalar_of(const Node& node);

/// The items of a list, or of one value with commas; at least one. Throws `Invalid`.
std::vector<std::string> items_of(const Node& node);

/// `[a, b]`, or nothing if there are no items.
std::string show_list(const std::vector<std::string>& items);

Field text_field(std::string& target);
Field text_field(std::optional<std::string>& target);
Field duration_field(core::Duration& target, core::Duration least);
Field size_field(std::size_t& target, std::size_t least);
Field rate_field(std::optional<double>& target);

/// A map that is read elsewhere. `target` points into the document.
Field map_field(const Node*& target, std::string schema);

/// A whole number from 1.
Field count_field(std::function<void(std::size_t)> set,
                  std::function<std::optional<std::size_t>()> get, std::size_t most);

template <typename Count>
Field count_field(Count& target, std::size_t most) {
    return count_field([&target](std::size_t count) { target = count; },
                       [&target] { return target; }, most);
}

/// One of `names`, which are in the order of the values of `Choice`.
Field choice_field(std::function<void(std::size_t)> set, std::function<std::size_t()> get,
                   const std::vector<std::string>& names);

template <typename Choice>
Field choice_field(Choice& target, const std::vector<std::string>& names) {
    return choice_field([&target](std::size_t index) { target = static_cast<Choice>(index); },
                        [&target] { return static_cast<std::size_t>(target); }, names);
}

}  // namespace penstock::config

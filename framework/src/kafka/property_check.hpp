#pragma once

#include <optional>
#include <string>
#include <vector>

/// What the librdkafka that is linked says of properties. None of this uses the network.
namespace penstock::kafka {

enum class Role { Consumer, Producer };

/// The documented ones.
std::vector<std::string> property_names();

bool is_property(const std::string& name);
bool is_integer_property(const std::string& name);
bool applies_to(Role role, const std::string& name);

/// What is wrong with the value, as words to follow the property's name. They never quote it.
std::optional<std::string> check_property(const std::string& name, const std::string& value);

}  // namespace penstock::kafka

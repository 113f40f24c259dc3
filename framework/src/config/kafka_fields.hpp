#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/field.hpp"

/// The kinds of value that name things in Kafka or on the network.
namespace penstock::config {

/// Who divides a group's partitions.
struct Assignor {
    /// librdkafka's names, in order of preference.
    std::vector<std::string> client{"cooperative-sticky"};
    /// Set for the KIP-848 protocol: a name on the broker, or empty for the broker's default.
    std::optional<std::string> broker;
};

/// Takes short names and Java's class names, and gives librdkafka's. Throws `Invalid`.
std::vector<std::string> client_assignors(const std::vector<std::string>& names);
bool are_javas_default_assignors(const std::vector<std::string>& names);

Field assignor_field(Assignor& target);
Field brokers_field(std::vector<std::string>& target);
Field topic_field(std::string& target);
Field topics_field(std::vector<std::string>& target);
Field pattern_field(std::optional<std::string>& target);
Field assign_field(std::vector<Assignment>& target);
Field start_field(std::optional<core::Position>& target);
Field listen_field(std::optional<Listen>& target);

}  // namespace penstock::config

#pragma once

#include <map>
#include <stop_token>
#include <string>

#include "core/control.hpp"

namespace penstock::kafka {

/// Asks the coordinator who in `group` owns each partition, and describes each owner as an operator
/// would look for it: by client id and host. It uses a client of its own, made from a producer's
/// `properties`, and takes a few seconds at most. Throws `std::runtime_error`.
std::map<core::TopicPartition, std::string> group_owners(
    const std::map<std::string, std::string>& properties, const std::string& group,
    const std::stop_token& stop);

}  // namespace penstock::kafka

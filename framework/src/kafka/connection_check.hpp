#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/settings.hpp"

/// What `penstock validate` asks of a pipeline's Kafka clients.
namespace penstock::kafka {

/// Makes each client without letting it connect. Throws `config::Error` if one cannot be made, as
/// when a password does not open its key.
void check_clients(const config::Pipeline& pipeline);

struct Finding {
    /// A fault is the configuration's; an outage may pass by itself.
    enum class Kind { Fact, Warning, Fault, Outage };

    Kind kind;
    std::string text;
};

/// Asks the brokers for all that the pipeline needs. Joins no group, and writes or creates nothing.
/// `matches` says whether the pipeline's pattern, if it has one, covers a topic.
std::vector<Finding> check_connection(const config::Pipeline& pipeline,
                                      const std::function<bool(const std::string&)>& matches);

}  // namespace penstock::kafka

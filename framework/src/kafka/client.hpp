#pragma once

#include <map>
#include <string>

#include "kafka/handles.hpp"

namespace spdlog {
class logger;
}

namespace penstock::kafka {

using Properties = std::map<std::string, std::string>;

/// The client's own log lines go to `log`, which must outlive it; with none, they go nowhere.
/// Throws `config::Error`, which names a property and never its value.
Conf make_conf(const Properties& properties, spdlog::logger* log = nullptr);
/// Throws `config::Error`, also if the librdkafka that was loaded is too old to trust.
Client make_client(rd_kafka_type_t type, Conf conf);

/// What the client says is wrong, apart from any one request.
struct Complaint {
    /// The same for complaints of the same kind.
    int kind = 0;
    /// The cause and, where it is known, the remedy.
    std::string text;
    /// The client cannot be used any more.
    bool fatal = false;
};

/// For an error event. `bootstrap` is the client's `bootstrap.servers`.
Complaint explain(const Event& error, const std::string& bootstrap);

}  // namespace penstock::kafka

#include "kafka/client.hpp"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <spdlog/logger.h>
#include <syslog.h>

#include <array>

#include "config/settings.hpp"

namespace penstock::kafka {
namespace {

/// 2.14.1. Older releases drop records in a cooperative rebalance.
constexpr int oldest_version = 0x020e0100;

void forward_log(const rd_kafka_t* client, int level, const char* facility, const char* text) {
    auto& log = *static_cast<spdlog::logger*>(rd_kafka_opaque(client));
    // A failed connection also comes as an error event, which is explained and not repeated.
    const bool repeated = std::string_view{facility} == "FAIL";
    // The client writes debug lines only if its own `debug` property asks for them.
    const auto ours = level == LOG_DEBUG                  ? spdlog::level::info
                      : level <= LOG_WARNING && !repeated ? spdlog::level::warn
                                                          : spdlog::level::debug;
    log.log(ours, "librdkafka {}: {}", facility, text);
}

std::string_view connection_remedy(std::string_view text, const std::string& bootstrap) {
    // The text starts with the connection's name: `host:port/ID`, or `host:port/bootstrap`.
    std::string_view address = text.substr(0, text.find(": "));
    address = address.substr(0, address.rfind('/'));
    address = address.substr(address.rfind('/') + 1);
    if (absl::StrContains(bootstrap, address.substr(0, address.rfind(':')))) {
        return "check that kafka.brokers is right, that the broker is up and can be reached from "
               "here, and that security.protocol matches its listener";
    }
    return "the cluster advertises this address, so it must resolve and be reachable from here: "
           "check that the broker is up, and its advertised.listeners";
}

std::string_view remedy(rd_kafka_resp_err_t code, std::string_view text,
                        const std::string& bootstrap) {
    switch (code) {
        case RD_KAFKA_RESP_ERR__RESOLVE:
        case RD_KAFKA_RESP_ERR__TRANSPORT:
            return connection_remedy(text, bootstrap);
        case RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN:
            return "no broker can be reached; Penstock keeps trying";
        case RD_KAFKA_RESP_ERR__SSL:
            return "check security.protocol, ssl.ca.location, and the client's certificate if the "
                   "broker asks for one";
        case RD_KAFKA_RESP_ERR__AUTHENTICATION:
        case RD_KAFKA_RESP_ERR_SASL_AUTHENTICATION_FAILED:
            return "the login was refused: check sasl.mechanism and the credentials, such as "
                   "sasl.username and sasl.password";
        case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
            return "create the topic, or correct its name; it is picked up when it appears";
        case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
        case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
            return "grant this user Read and Describe on the topic and on the group";
        case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
            return "the group's other members use another assignor: set `assignor` to one that "
                   "they have, or use another group";
        case RD_KAFKA_RESP_ERR_UNSUPPORTED_ASSIGNOR:
            return "set `assignor` to a name in the broker's group.consumer.assignors";
        case RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID:
        case RD_KAFKA_RESP_ERR_UNRELEASED_INSTANCE_ID:
            return "another process has this group.instance.id: give each its own";
        case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
            return "keep session.timeout.ms within the broker's group.min.session.timeout.ms and "
                   "group.max.session.timeout.ms";
        default:
            return "";
    }
}

}  // namespace

Conf make_conf(const Properties& properties, spdlog::logger* log) {
    Conf conf{rd_kafka_conf_new()};
    for (const auto& [name, value] : properties) {
        if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), nullptr, 0) !=
            RD_KAFKA_CONF_OK) {
            throw config::Error{"librdkafka refuses the property " + name};
        }
    }
    rd_kafka_conf_set_opaque(conf.get(), log);
    rd_kafka_conf_set_log_cb(conf.get(), log != nullptr ? forward_log : nullptr);
    return conf;
}

Client make_client(rd_kafka_type_t type, Conf conf) {
    if (rd_kafka_version() < oldest_version) {
        throw config::Error{absl::StrCat("librdkafka ", rd_kafka_version_str(),
                                         " can lose records: install 2.14.1 or later")};
    }
    std::array<char, 512> error{};
    Client client{rd_kafka_new(type, conf.get(), error.data(), error.size())};
    if (!client) throw config::Error{absl::StrCat("cannot make a Kafka client: ", error.data())};
    std::ignore = conf.release();
    return client;
}

Complaint explain(const Event& error, const std::string& bootstrap) {
    const auto code = rd_kafka_event_error(error.get());
    const std::string_view text = rd_kafka_event_error_string(error.get());
    const auto advice = remedy(code, text, bootstrap);
    return {code, absl::StrCat(text, advice.empty() ? "" : "; ", advice),
            rd_kafka_event_error_is_fatal(error.get()) != 0};
}

}  // namespace penstock::kafka

#include "kafka/connection_check.hpp"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <chrono>

#include "kafka/client.hpp"
#include "kafka/cluster.hpp"

namespace penstock::kafka {
namespace {

using enum Finding::Kind;

constexpr std::chrono::seconds patience{10};
/// A name may have several addresses, which are tried in turn.
constexpr int connection_rounds = 3;

Client probing_client(Properties properties) {
    properties["enable.auto.commit"] = "false";
    properties["allow.auto.create.topics"] = "false";
    auto conf = make_conf(properties);
    rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_ERROR);
    return make_client(RD_KAFKA_CONSUMER, std::move(conf));
}

/// The queue on which all of the client's errors arrive, its group's too if it has one.
Queue error_queue(const Client& client) {
    const bool has_group = rd_kafka_poll_set_consumer(client.get()) == RD_KAFKA_RESP_ERR_NO_ERROR;
    return Queue{(has_group ? rd_kafka_queue_get_consumer : rd_kafka_queue_get_main)(client.get())};
}

class ConnectionCheck {
public:
    explicit ConnectionCheck(const config::Pipeline& pipeline)
        : pipeline_{pipeline},
          bootstrap_{pipeline.consumer_properties.at("bootstrap.servers")},
          client_{probing_client(pipeline.consumer_properties)} {}

    std::vector<Finding> run(const std::function<bool(const std::string&)>& matches) {
        if (!connect()) return findings_;
        for (const auto& topic : pipeline_.topics) check_source({topic});
        for (const auto& assignment : pipeline_.assign) check_source(assignment);
        if (pipeline_.pattern) check_pattern(matches);
        if (const auto& letters = pipeline_.options.dead_letter) {
            partition_count("dead-letter topic", letters->topic);
        }
        if (!partitions_.empty()) check_partitions();
        return findings_;
    }

private:
    template <typename... Parts>
    void add(Finding::Kind kind, const Parts&... parts) {
        findings_.push_back({kind, absl::StrCat(parts...)});
    }

    /// Keeps the latest reason for a failed connection, and counts the rounds of failures.
    void read_complaints() {
        while (const Event event{rd_kafka_queue_poll(events_.get(), 0)}) {
            if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_ERROR) continue;
            auto complaint = explain(event, bootstrap_);
            if (complaint.kind == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
                ++failed_rounds_;
            } else if (!is_refused()) {
                complaint_ = std::move(complaint);
            }
        }
    }

    [[nodiscard]] bool is_refused() const {
        return complaint_.kind == RD_KAFKA_RESP_ERR__AUTHENTICATION ||
               complaint_.kind == RD_KAFKA_RESP_ERR__SSL ||
               complaint_.kind == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED;
    }

    bool connect() {
        const auto deadline = std::chrono::steady_clock::now() + patience;
        while (std::chrono::steady_clock::now() < deadline && failed_rounds_ < connection_rounds &&
               !is_refused()) {
            const rd_kafka_metadata_t* reply = nullptr;
            if (rd_kafka_metadata(client_.get(), 0, nullptr, &reply, 1000) == 0) {
                const Metadata metadata{reply};
                add(Fact, "connected to a cluster of ", reply->broker_cnt, " broker",
                    reply->broker_cnt == 1 ? "" : "s");
                return true;
            }
            read_complaints();
        }
        add(is_refused() ? Fault : Outage, "cannot connect to ", bootstrap_, ": ",
            complaint_.text.empty() ? "no answer; check kafka.brokers and security.protocol"
                                    : complaint_.text);
        return false;
    }

    /// Null, with a finding, if the question failed.
    template <typename Answer>
    const Answer* answered(const absl::StatusOr<Answer>& answer) {
        if (answer.ok()) return &*answer;
        const auto why = answer.status().message();
        if (absl::StrContains(why, "authorization")) {
            add(Fault, why, "; grant this user access to it");
        } else {
            read_complaints();
            add(is_refused() ? Fault : Outage, why, complaint_.text.empty() ? "" : ": ",
                complaint_.text);
        }
        return nullptr;
    }

    /// Zero, with a finding, if the topic cannot be found.
    std::int32_t partition_count(std::string_view role, const std::string& name) {
        const auto answer = cluster_.topics({&name, 1});
        const auto* topics = answered(answer);
        if (topics == nullptr) return 0;
        if (topics->empty()) {
            add(Fault, role, " ", name, " does not exist; create it, or correct its name");
            return 0;
        }
        const auto count = topics->at(name).partitions;
        add(Fact, role, " ", name, " has ", count, count == 1 ? " partition" : " partitions");
        return count;
    }

    void check_source(const config::Assignment& source) {
        const auto count = partition_count("topic", source.topic);
        if (!source.partitions) {
            for (std::int32_t p = 0; p < count; ++p) partitions_.push_back({source.topic, p});
            return;
        }
        for (const auto partition : *source.partitions) {
            if (partition < count) {
                partitions_.push_back({source.topic, partition});
            } else if (count > 0) {
                add(Fault, "topic ", source.topic, " has no partition ", partition,
                    "; its last is ", count - 1);
            }
        }
    }

    void check_pattern(const std::function<bool(const std::string&)>& matches) {
        const auto answer = cluster_.all_topics();
        const auto* topics = answered(answer);
        if (topics == nullptr) return;
        for (const auto& topic : *topics) {
            if (matches(topic.first)) check_source({topic.first});
        }
        if (partitions_.empty()) add(Warning, "no topic matches the pattern as a whole yet");
    }

    /// These questions go to each leader and to the coordinator, by the names that they advertise.
    void check_partitions() {
        if (answered(cluster_.offsets(partitions_, {core::Position::Kind::End}))) {
            add(Fact, "the leader of each partition answers");
        }
        if (!pipeline_.group) return;
        const auto answer = cluster_.committed(partitions_);
        if (const auto* committed = answered(answer)) {
            const bool would_stop = !pipeline_.start_from && committed->size() < partitions_.size();
            add(would_stop ? Fault : Fact, "group ", *pipeline_.group, " has offsets for ",
                committed->size(), " of ", partitions_.size(), " partitions",
                would_stop ? ", and start_from is error" : "");
        }
    }

    const config::Pipeline& pipeline_;
    const std::string bootstrap_;
    const Client client_;
    const Queue events_ = error_queue(client_);
    const Cluster cluster_{client_.get()};
    Complaint complaint_;
    int failed_rounds_ = 0;
    std::vector<core::TopicPartition> partitions_;
    std::vector<Finding> findings_;
};

}  // namespace

void check_clients(const config::Pipeline& pipeline) {
    for (auto [type, properties] : {std::pair{RD_KAFKA_CONSUMER, pipeline.consumer_properties},
                                    std::pair{RD_KAFKA_PRODUCER, pipeline.producer_properties}}) {
        // With no brokers and no SASL, it opens no connection, fetches no token and runs no kinit.
        properties.erase("bootstrap.servers");
        auto& protocol = properties["security.protocol"];
        protocol = protocol.ends_with("ssl") ? "ssl" : "plaintext";
        make_client(type, make_conf(properties));
    }
}

std::vector<Finding> check_connection(const config::Pipeline& pipeline,
                                      const std::function<bool(const std::string&)>& matches) {
    return ConnectionCheck{pipeline}.run(matches);
}

}  // namespace penstock::kafka

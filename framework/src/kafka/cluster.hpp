#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kafka/handles.hpp"

namespace penstock::kafka {

struct TopicInfo {
    /// Changes if the topic is deleted and made again. Empty if it is not known.
    std::string id;
    std::int32_t partitions = 0;
};
using Topics = std::map<std::string, TopicInfo>;

struct Committed {
    std::int64_t offset = 0;
    std::int32_t leader_epoch = -1;
    std::string metadata;
};

template <typename Value>
using ByPartition = std::map<core::TopicPartition, Value>;

/// Questions for the brokers, asked through a client that must outlive this. Each blocks for a few
/// seconds at most, so is for any thread but the polling one.
class Cluster {
public:
    explicit Cluster(rd_kafka_t* client) : client_{client} {}

    /// Leaves out those that do not exist.
    [[nodiscard]] absl::StatusOr<Topics> topics(std::span<const std::string> names) const;
    /// With no ids.
    [[nodiscard]] absl::StatusOr<Topics> all_topics() const;
    /// Leaves out those for which the client's group has nothing.
    [[nodiscard]] absl::StatusOr<ByPartition<Committed>> committed(
        std::span<const core::TopicPartition> partitions) const;
    /// The end is that of what may be read. A time after the last record gives the end.
    [[nodiscard]] absl::StatusOr<ByPartition<std::int64_t>> offsets(
        std::span<const core::TopicPartition> partitions, core::Position position) const;

private:
    [[nodiscard]] absl::StatusOr<std::int32_t> live_broker() const;

    rd_kafka_t* client_;
    /// A broker that has answered, or -1.
    mutable std::atomic<std::int32_t> broker_ = -1;
};

}  // namespace penstock::kafka

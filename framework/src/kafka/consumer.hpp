#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "core/partition.hpp"
#include "core/port.hpp"
#include "kafka/client.hpp"
#include "kafka/cluster.hpp"
#include "kafka/partition_queue.hpp"
#include "kafka/traffic.hpp"

namespace penstock::kafka {

/// The group wants this consumer to take or to give up partitions. It waits, with every partition
/// paused, until `Consumer::assign` or `Consumer::unassign` answers.
struct Rebalance {
    bool assigns = false;
    std::vector<core::TopicPartition> partitions;
};

/// A librdkafka consumer, set up so that it never moves a position or commits by itself. No
/// member waits for a broker, except `close`. Owned by the polling thread.
class Consumer {
public:
    using News = std::variant<Rebalance, core::CommitAnswer, Complaint>;
    using Partitions = std::span<core::Partition* const>;

    /// `listener` is woken when there is news. Throws `config::Error`.
    Consumer(Properties properties, spdlog::logger& log, Listener& listener);

    /// With a leading `^`, a name is a pattern.
    [[nodiscard]] absl::Status subscribe(std::span<const std::string> names);
    /// Call it several times a second: that also keeps the consumer in its group.
    [[nodiscard]] std::optional<News> poll();
    /// Whether the group has accepted this consumer, whatever it has assigned to it.
    [[nodiscard]] bool member() const;
    /// Whether the group has given this consumer's partitions away without waiting for it.
    [[nodiscard]] bool assignment_lost() const;

    /// Adds partitions, to be fetched from their trackers' positions.
    [[nodiscard]] absl::Status assign(Partitions partitions);
    [[nodiscard]] absl::Status unassign(std::span<const core::TopicPartition> partitions);
    /// Fetches from the trackers' positions, after checking that the log has not been cut below
    /// them. False if the client is not fetching some of them, which takes a `restart`.
    [[nodiscard]] bool seek(Partitions partitions);
    /// Must not be called while a rebalance waits for its answer.
    [[nodiscard]] absl::Status restart(Partitions stopped, Partitions all);
    /// Discards their prefetch, and outlasts their assignment.
    void pause(std::span<const core::TopicPartition> partitions);
    void resume(std::span<const core::TopicPartition> partitions);
    /// Wakes the fetchers, which otherwise take up to a second to notice that a pause has ended.
    void nudge(std::span<const core::TopicPartition> partitions);

    void commit(std::span<const core::Commit> commits);

    /// As of the partition's last fetch.
    [[nodiscard]] std::optional<std::int64_t> high_watermark(const core::TopicPartition& id) const;
    [[nodiscard]] std::uint64_t fetched_bytes() const { return traffic_.fetched_bytes(); }

    [[nodiscard]] rd_kafka_t* client() const { return client_.get(); }
    [[nodiscard]] const Cluster& cluster() const { return cluster_; }

    /// Leaves the group, answering the rebalance that is waiting, if one is. False if that did not
    /// end in time, and then destroying the consumer would hang too.
    [[nodiscard]] bool close(core::Time deadline);

private:
    Client connect(Properties properties, spdlog::logger& log);

    std::string bootstrap_;
    bool eager_assignor_ = false;
    /// It is in a group whose protocol revokes and assigns everything at once.
    bool eager_ = false;
    bool rebalance_waiting_ = false;
    Traffic traffic_;
    Client client_;
    Cluster cluster_{client()};
    WatchedQueue events_;
    /// A commit that the client refused at once.
    std::optional<core::CommitAnswer> refusal_;
};

}  // namespace penstock::kafka

#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/commit_metadata.hpp"
#include "core/record.hpp"
#include "kafka/client.hpp"
#include "kafka/cluster.hpp"

namespace penstock::kafka {

/// By partition.
using Checkpoints = std::map<std::int32_t, core::Checkpoint>;

/// Reads one topic for a command: with no membership, blocking, and throwing on any failure.
class TopicReader {
public:
    /// Returns false to stop.
    using Visitor = std::function<bool(const core::Incoming&)>;

    /// `group` is whose commits it reads and writes.
    TopicReader(Properties properties, const std::string& group, const std::string& topic);

    /// For every partition; an empty one where nothing is committed.
    [[nodiscard]] Checkpoints checkpoints() const;
    void commit(const Checkpoints& checkpoints) const;

    /// Visits a partition's records, from `offset` to where it ended when the reader was made.
    void read(std::int32_t partition, std::int64_t offset, const Visitor& visit) const;

private:
    Client client_;
    Cluster cluster_;
    std::vector<core::TopicPartition> partitions_;
    ByPartition<std::int64_t> starts_;
    ByPartition<std::int64_t> ends_;
};

}  // namespace penstock::kafka

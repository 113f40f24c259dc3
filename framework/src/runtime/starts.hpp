#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <span>
#include <vector>

#include "runtime/station.hpp"

namespace penstock::runtime {

/// Where to begin reading a partition that has just been assigned.
struct Start {
    core::TopicPartition id;
    core::Checkpoint checkpoint;
    /// The broker's offset, if the checkpoint is what the broker holds.
    std::optional<std::int64_t> committed;
    std::optional<std::int64_t> end;
};

struct Starts {
    std::vector<Start> partitions;
    /// Their topics, as they were then.
    kafka::Topics topics;
};

/// Asks the brokers and the plugin's hook, so it blocks; it touches nothing of the polling
/// thread's. In order of precedence: the hook's choice, the commit, and `start_from`.
///
/// `latest` applies only to partitions in `at_start`: one that has appeared since is read from its
/// beginning. A `FailedPrecondition` is final, and any other error is worth another try.
absl::StatusOr<Starts> find_starts(const Station& station,
                                   std::span<const core::TopicPartition> partitions,
                                   const kafka::Topics& at_start);

}  // namespace penstock::runtime

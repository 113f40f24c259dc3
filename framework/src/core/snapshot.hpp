#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/control.hpp"
#include "core/histogram.hpp"
#include "core/options.hpp"

namespace penstock::core {

/// Where an unfinished record is.
enum class Stage : std::uint8_t {
    /// Behind an earlier record of its lane.
    Waiting,
    /// Needs only a worker.
    Ready,
    /// Would be ready, but its partition is paused or draining.
    Parked,
    /// In a job, or in an asynchronous call.
    Running,
    /// What its handler emitted is not yet acknowledged.
    Emitting,
    /// Its call has ended, and it waits for the outcome of an earlier record of its lane.
    Settled,
    /// Failed, and waits for its next attempt.
    BackingOff,
    /// Its dead letter is not yet acknowledged, or was refused and will be sent again.
    DeadLettering,
};

/// The lowest unfinished record of a partition, which holds the commit back.
struct Blocker {
    std::int64_t offset = 0;
    /// The record's own, in milliseconds since the Unix epoch, or -1.
    std::int64_t timestamp = -1;
    Time admitted_at;
    Stage stage = Stage::Ready;
    /// When its call or its dead letter began, in those stages.
    Time since;
    /// Calls that have failed.
    std::uint32_t failures = 0;
    /// The handler's last reason. It may quote the record.
    std::string last_error;
    /// The last failure was `unavailable`.
    bool unavailable = false;
    /// Why the broker refused its dead letter.
    std::string dead_letter_error;
    /// Later records of its lane.
    std::size_t waiting_behind = 0;
};

struct PartitionSnapshot {
    TopicPartition id;
    /// The last commit that the broker acknowledged; without a group, what would be committed.
    std::optional<std::int64_t> committed;
    /// Everything below this is finished.
    std::int64_t commit_point = 0;
    /// The next offset to read.
    std::int64_t next = 0;
    /// The high watermark, and the end of what may be read: lower while a transaction is open.
    std::optional<std::int64_t> log_end;
    std::optional<std::int64_t> readable_end;
    /// Offsets below `next` that are unfinished, and those from it up to `readable_end` that are
    /// not known to be finished.
    std::int64_t backlog = 0;
    Load window;
    bool share_full = false;
    bool paused = false;
    bool draining = false;
    /// It has a backlog, and waits for its turn to hold prefetch.
    bool awaiting_fetch = false;
    /// Why it cannot be read, while that lasts.
    std::string fetch_error;
    /// When `commit_point` was first seen at its present value.
    Time advanced_at;
    std::optional<Blocker> blocker;
};

/// Totals since the start, for one topic.
struct TopicTotals {
    std::uint64_t received = 0;
    /// Finished records, by how: handled, dead-lettered, or dropped by an operator's skip.
    std::uint64_t done = 0;
    std::uint64_t dead_lettered = 0;
    std::uint64_t skipped = 0;
    /// Offsets that were deleted before they were read.
    std::uint64_t lost_to_retention = 0;
    /// Times that a partition went back because its log had been cut or made again.
    std::uint64_t truncations = 0;
    /// Offsets that held nothing to deliver: compacted, aborted or transaction markers.
    std::uint64_t empty_offsets = 0;
};

/// Totals since the start, for one consumer.
struct Totals {
    std::map<std::string, TopicTotals> topics;
    /// Calls by result. Each record of a batch counts.
    std::uint64_t calls_done = 0;
    std::uint64_t calls_retry = 0;
    std::uint64_t calls_unavailable = 0;
    std::uint64_t calls_reject = 0;
    /// Completions of an asynchronous call that had already been completed.
    std::uint64_t repeated_completions = 0;
    Histogram handler_duration;
    Histogram queue_wait;
    Duration worker_busy{};
    /// Time for which some partition had records to read and no room for them.
    Duration backpressure{};
    std::uint64_t commits_ok = 0;
    std::uint64_t commits_failed = 0;
    std::uint64_t dead_letters_ok = 0;
    std::uint64_t dead_letters_failed = 0;
    std::uint64_t assignments = 0;
    std::uint64_t revocations = 0;
    std::uint64_t losses = 0;
    /// As librdkafka last reported it.
    std::uint64_t fetched_bytes = 0;
};

/// The state of one consumer at one moment, copied out for other threads to read.
struct Snapshot {
    /// The polling thread publishes several a second, so an old one means that it is stalled.
    Time taken_at;
    Totals totals;
    std::vector<PartitionSnapshot> partitions;
    Load window;
    Load window_limit;
    std::size_t calls_running = 0;
    std::size_t ready_records = 0;
    /// The age of the oldest call that has not ended.
    Duration longest_call{};
    /// Slowed to probes, because a dependency is down.
    bool probing = false;
    /// Records are ready, and the rate limit holds them back.
    bool rate_limited = false;
    /// `max_consecutive` was reached, so failed records are held.
    bool dead_letters_suspended = false;
    /// Why the last commit failed, until one succeeds.
    std::string commit_error;
    /// When the commit in flight was sent.
    std::optional<Time> commit_sent_at;
    /// Has had an assignment, even an empty one.
    bool joined = false;
    bool stopping = false;
    /// When the last few rebalances began, oldest first.
    std::vector<Time> rebalances;
    /// The client's last complaint about the cluster, while it is recent.
    std::string client_error;
    /// Why the consumer gave up.
    std::string fatal_error;
};

}  // namespace penstock::core

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "core/control.hpp"
#include "core/offset_tracker.hpp"
#include "core/snapshot.hpp"
#include "core/window.hpp"

namespace penstock::core {

/// What is known of one partition during one assignment.
struct Tenure {
    /// What the broker last acknowledged.
    std::optional<std::int64_t> committed;
    /// The metadata that went with it; absent if a later commit may or may not have landed.
    std::optional<std::string> committed_metadata;
    /// The tracker's revision, if the broker is known to hold what it would say.
    std::optional<std::uint64_t> committed_revision;

    bool paused = false;
    bool draining = false;
    /// Offsets not yet read that an operator has skipped.
    std::set<std::int64_t> condemned;

    /// The commit point when it was last looked at, and since when it has been there.
    std::int64_t seen_point = 0;
    Time advanced_at;
    /// When it last advanced, or had nothing unfinished.
    Time unstalled_at;

    /// Kept up to date by whoever reads the partition: see `PartitionSnapshot`.
    std::optional<std::int64_t> log_end;
    std::optional<std::int64_t> readable_end;
    bool awaiting_fetch = false;
    std::string fetch_error;
};

/// One partition, for the life of the engine: a call from one assignment can outlast it, and must
/// still hold its lane if the partition comes back. Owned by the polling thread.
struct Partition {
    TopicPartition id;
    /// Counts from 0, in the order in which the engine met them.
    std::size_t index = 0;
    TopicTotals* totals = nullptr;
    OffsetTracker tracker;
    /// Records that can no longer finish, and that a worker or the producer has yet to let go of.
    RecordList abandoned;
    Window::Share share;
    /// Absent while it is not owned.
    std::optional<Tenure> tenure;

    /// Whether its records may start.
    [[nodiscard]] bool open() const { return !tenure->paused && !tenure->draining; }
};

}  // namespace penstock::core

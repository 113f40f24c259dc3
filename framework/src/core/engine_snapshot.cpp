// The engine's state, copied out for metrics and status.

#include <algorithm>

#include "core/engine.hpp"

namespace penstock::core {
namespace {

Blocker describe_blocker(const Record& record) {
    Blocker blocker{.offset = record.position,
                    .timestamp = record.timestamp,
                    .admitted_at = record.admitted_at,
                    .stage = record.stage,
                    .since = record.since};
    if (const History* history = record.history.get()) {
        blocker.failures = history->failures;
        blocker.last_error = history->reason;
        blocker.unavailable = history->verdict == Verdict::Unavailable;
        blocker.dead_letter_error = history->letter_error;
    }
    for (const Record* next = record.next_in_lane; next != nullptr; next = next->next_in_lane) {
        ++blocker.waiting_behind;
    }
    return blocker;
}

}  // namespace

bool Engine::starved() const { return scheduler_.ready().empty() && dispatcher_.worker_free(); }

bool Engine::awaits_jobs() const {
    return window_.used().records != dispatcher_.records_out() || refusing_since_ || handover_ ||
           context_.options.commit.every || failures_.probing();
}

Snapshot Engine::snapshot() const {
    Snapshot result{.taken_at = context_.now,
                    .totals = context_.totals,
                    .window = window_.used(),
                    .window_limit = window_.limit(),
                    .ready_records = scheduler_.ready().size(),
                    .probing = failures_.probing(),
                    .dead_letters_suspended = failures_.suspended()};
    result.partitions.reserve(owned_.size());
    for (const auto& [id, partition] : partitions_) {
        if (partition.tenure) result.partitions.push_back(snapshot(partition));
    }
    dispatcher_.describe(result);
    committer_.describe(result);
    return result;
}

PartitionSnapshot Engine::snapshot(const Partition& partition) const {
    const Tenure& tenure = *partition.tenure;
    const OffsetTracker& tracker = partition.tracker;
    const std::int64_t point = tracker.commit_point();
    // What has been read was in the log, however old our news of its end is.
    const auto at_least_next = [&](std::optional<std::int64_t> end) {
        return end ? std::optional{std::max(*end, tracker.next())} : std::nullopt;
    };
    auto unfinished = static_cast<std::int64_t>(partition.share.used.records);
    for ([[maybe_unused]] const Record& record : partition.abandoned) --unfinished;

    PartitionSnapshot result{
        .id = partition.id,
        .committed = context_.options.commit.enabled ? tenure.committed : point,
        .commit_point = point,
        .next = tracker.next(),
        .log_end = at_least_next(tenure.log_end),
        .readable_end = at_least_next(tenure.readable_end),
        .backlog = unfinished + tracker.unread(tenure.readable_end.value_or(0)),
        .window = partition.share.used,
        .share_full = window_.room(partition.share) == 0,
        .paused = tenure.paused,
        .draining = tenure.draining,
        .awaiting_fetch = tenure.awaiting_fetch,
        .fetch_error = tenure.fetch_error,
        .advanced_at = point == tenure.seen_point ? tenure.advanced_at : context_.now};
    if (const Record* lowest = tracker.unfinished().first())
        result.blocker = describe_blocker(*lowest);
    return result;
}

}  // namespace penstock::core

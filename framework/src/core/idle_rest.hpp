#pragma once

#include <algorithm>

#include "core/time.hpp"

namespace penstock::core {

/// Decides when the partitions that have caught up should rest from fetching.
///
/// A broker serves one fetch at a time, and holds one that finds nothing. While a backlogged
/// partition's queue is full, its idle neighbours send just such a fetch, and it is still held when
/// that queue has run dry. So if that leaves a worker idle, the neighbours rest for a moment.
/// Owned by the polling thread.
class IdleRest {
public:
    enum class Step { None, Begin, End };

    /// A wait that is longer than this is not just the next fetch on its way.
    static constexpr Duration patience = std::chrono::milliseconds{4};
    /// The most that a rest delays a record.
    static constexpr Duration length = std::chrono::milliseconds{100};

    /// Call after each read of a partition with a long backlog.
    void read_backlog(Time now, bool ran_dry) { begins_at_ = ran_dry ? now + patience : never; }

    [[nodiscard]] Step step(Time now, bool worker_free) {
        if (ends_at_ <= now) {
            ends_at_ = begins_at_ = never;
            return Step::End;
        }
        if (now < begins_at_) return Step::None;
        begins_at_ = never;
        if (!worker_free) return Step::None;
        ends_at_ = std::min(ends_at_, now + length);
        return Step::Begin;
    }

    /// When to call `step` next.
    [[nodiscard]] Time next() const { return std::min(begins_at_, ends_at_); }

private:
    Time begins_at_ = never;
    Time ends_at_ = never;
};

}  // namespace penstock::core

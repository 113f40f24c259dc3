#pragma once

#include <map>
#include <string>
#include <vector>

#include "observe/diagnosis.hpp"

namespace penstock::observe {

/// Decides what the log says about one pipeline's partitions that are not advancing: a line when a
/// stall starts or its cause changes, reminders ever further apart, and a line when it ends.
///
/// Invariant: it remembers only partitions that were stalled at the last review. One thread owns
/// it.
class StallLog {
public:
    struct Line {
        bool warning;
        std::string text;
    };

    /// Call it about once a second.
    std::vector<Line> review(const Diagnosis& diagnosis);

private:
    struct Stall {
        core::Time began;
        /// The state that was last logged, and when.
        std::optional<State> told;
        core::Time told_at;
        core::Duration remind_after = std::chrono::minutes{1};

        /// Whether to log `state` now; if so, counts it as told.
        bool tell(State state, core::Time now);
    };

    std::map<core::TopicPartition, Stall> stalls_;
};

}  // namespace penstock::observe

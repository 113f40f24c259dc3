#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "core/control.hpp"
#include "core/time.hpp"

namespace penstock::runtime {

/// For `--until-end`: where each partition ended when this process first got it, and whether all of
/// them have been worked up to there. A pipeline's consumers share one, since partitions move
/// between them. Safe on any thread.
class FinishLine {
public:
    explicit FinishLine(std::size_t consumers) : absent_{consumers} {}

    /// Call once for each consumer, after its first assignment has been entered.
    void joined(core::Time now) {
        const std::lock_guard lock{mutex_};
        --absent_;
        joined_at_ = now;
    }

    /// Returns the offset to stop at.
    std::int64_t enter(const core::TopicPartition& id, std::int64_t end) {
        const std::lock_guard lock{mutex_};
        Runner& runner = runners_.try_emplace(id, end).first->second;
        runner.left_at.reset();
        return runner.end;
    }

    void progress(const core::TopicPartition& id, std::int64_t commit_point) {
        const std::lock_guard lock{mutex_};
        Runner& runner = runners_.at(id);
        runner.finished = commit_point >= runner.end;
    }

    void leave(const core::TopicPartition& id, core::Time now) {
        const std::lock_guard lock{mutex_};
        runners_.at(id).left_at = now;
    }

    [[nodiscard]] bool crossed(core::Time now) const {
        const std::lock_guard lock{mutex_};
        if (absent_ > 0) return false;
        if (runners_.empty()) return joined_at_ + rebalance <= now;
        return std::ranges::all_of(runners_, [now](const auto& entry) {
            const Runner& runner = entry.second;
            return runner.finished || (runner.left_at && *runner.left_at + rebalance <= now);
        });
    }

private:
    /// A partition that has been away this long has gone to another process, and a consumer that
    /// has had none this long is not about to get one.
    static constexpr core::Duration rebalance = std::chrono::seconds{15};

    struct Runner {
        std::int64_t end;
        bool finished = false;
        std::optional<core::Time> left_at;
    };

    mutable std::mutex mutex_;
    std::size_t absent_;
    core::Time joined_at_;
    std::map<core::TopicPartition, Runner> runners_;
};

}  // namespace penstock::runtime

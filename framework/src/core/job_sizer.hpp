#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "core/time.hpp"

namespace penstock::core {

/// Sizes jobs from the measured cost of a call, so that the hand-over to a worker costs little
/// when calls are cheap, and delays nothing when they are slow. Until it has a measurement, it
/// takes them to be slow. Owned by the polling thread.
class JobSizer {
public:
    /// A call that takes less costs little beside the handling of its record.
    static constexpr Duration cheap = std::chrono::microseconds{2};

    void measured(Duration busy, std::size_t calls) {
        if (calls == 0) return;
        const Duration each = std::max(Duration{busy / calls}, Duration{1});
        cost_ = cost_ ? (*cost_ * 3 + each) / 4 : each;
    }

    /// An asynchronous call has returned, with its record finished or still `pending`.
    void returned(bool pending) {
        pending_ += pending ? 1 : 0;
        if (++returned_ < 4 * largest) return;
        returned_ /= 2;
        pending_ /= 2;
    }

    /// How many asynchronous calls of one lane can be expected to run back to back: those that
    /// finish at once, and one that does not.
    [[nodiscard]] std::size_t streak() const {
        return std::max<std::size_t>(returned_ / (pending_ + 1), 1);
    }

    /// How many records of different lanes make a job.
    [[nodiscard]] std::size_t records() const { return fitting(std::chrono::microseconds{200}); }

    /// The same, when each worker has that many waiting. Longer jobs save wake-ups, and leave
    /// no worker idle. They do make the `spare` ones a longer wait for whatever is queued next.
    [[nodiscard]] std::size_t records(std::size_t backlog) const {
        return std::clamp(backlog / 16, records(), fitting(std::chrono::milliseconds{1}));
    }

    /// How long one lane's run may make it. The longest lane bounds the total time, so it should
    /// seldom return to the polling thread, but other lanes must get their turn.
    [[nodiscard]] std::size_t run() const { return fitting(std::chrono::milliseconds{100}); }

    /// How many jobs of this many calls should wait in the queue, for that many workers not to go
    /// idle before the polling thread has woken.
    [[nodiscard]] std::size_t spare(std::size_t workers, std::size_t calls) const {
        if (!cost_) return 0;
        const auto jobs = std::chrono::milliseconds{2} * workers / (*cost_ * calls);
        return std::min<std::size_t>(jobs, workers + 16);
    }

    [[nodiscard]] bool worth_timing_each_call() const { return !cost_ || *cost_ > cheap; }

    /// A call that has taken this long is holding up the rest of its job.
    [[nodiscard]] Duration patience() const {
        return std::clamp<Duration>(cost_.value_or(Duration{}) * 4, std::chrono::milliseconds{2},
                                    std::chrono::milliseconds{20});
    }

private:
    static constexpr std::size_t largest = 512;

    [[nodiscard]] std::size_t fitting(Duration time) const {
        return cost_ ? std::clamp<std::size_t>(time / *cost_, 1, largest) : 1;
    }

    std::optional<Duration> cost_;
    /// Recent asynchronous calls, and those of them that outlasted their return.
    std::size_t returned_ = 0;
    std::size_t pending_ = 0;
};

}  // namespace penstock::core

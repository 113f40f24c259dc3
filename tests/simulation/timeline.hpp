#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "core/job.hpp"
#include "simulation/random.hpp"

namespace penstock::simulation {

/// The virtual clock, and what is yet to happen. Events of one time keep their order.
class Timeline final : public core::Clock {
public:
    using Action = std::function<void()>;

    static constexpr Time origin{1h};

    [[nodiscard]] Time now() const override { return now_; }

    void at(Time time, Action action) {
        events_.push_back({std::max(time, now_), ++scheduled_, std::move(action)});
        std::ranges::push_heap(events_, later);
    }

    void after(Duration delay, Action action) { at(now_ + delay, std::move(action)); }

    /// False if nothing is left to happen.
    bool advance() {
        if (events_.empty()) return false;
        std::ranges::pop_heap(events_, later);
        const Event event = std::move(events_.back());
        events_.pop_back();
        now_ = event.time;
        event.action();
        return true;
    }

private:
    struct Event {
        Time time;
        std::uint64_t number;
        Action action;
    };

    static constexpr auto later = [](const Event& a, const Event& b) {
        return a.time != b.time ? a.time > b.time : a.number > b.number;
    };

    std::vector<Event> events_;
    Time now_ = origin;
    std::uint64_t scheduled_ = 0;
};

}  // namespace penstock::simulation

#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace bench {

/// Stands in for an asynchronous client: hands each item back after a fixed delay, from its own
/// thread, on a tick of a millisecond.
template <class Item>
class Timer {
public:
    using Clock = std::chrono::steady_clock;

    Timer(Clock::duration delay, std::function<void(Item&)> expire)
        : delay_{delay},
          expire_{std::move(expire)},
          thread_{[this](const std::stop_token& stop) { run(stop); }} {}

    void add(Item item) {
        const auto due = Clock::now() + delay_;
        const std::lock_guard lock{mutex_};
        added_.push_back({due, std::move(item)});
    }

private:
    struct Entry {
        Clock::time_point due;
        Item item;
    };

    void run(const std::stop_token& stop) {
        std::deque<Entry> waiting;
        std::vector<Entry> taken;
        while (!stop.stop_requested()) {
            std::this_thread::sleep_for(std::chrono::milliseconds{1});
            {
                const std::lock_guard lock{mutex_};
                taken.swap(added_);
            }
            for (auto& entry : taken) waiting.push_back(std::move(entry));
            taken.clear();
            for (const auto now = Clock::now(); !waiting.empty() && waiting.front().due <= now;) {
                expire_(waiting.front().item);
                waiting.pop_front();
            }
        }
    }

    Clock::duration delay_;
    std::function<void(Item&)> expire_;
    std::mutex mutex_;
    std::vector<Entry> added_;
    std::jthread thread_;
};

}  // namespace bench

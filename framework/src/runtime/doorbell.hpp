#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "core/time.hpp"
#include "kafka/handles.hpp"

namespace penstock::runtime {

inline core::Time now() { return std::chrono::steady_clock::now(); }

/// What a polling thread sleeps on. A ring is never lost, and rings between two waits count as one.
class Doorbell {
public:
    /// Safe on any thread.
    void ring() {
        if (rung_.exchange(true)) return;
        // The sleeper is now either before its check or inside its wait.
        {
            const std::lock_guard lock{mutex_};
        }
        woken_.notify_one();
    }

    void wait_until(core::Time deadline) {
        if (rung_.exchange(false)) return;
        std::unique_lock lock{mutex_};
        woken_.wait_until(lock, deadline, [this] { return rung_.exchange(false); });
    }

private:
    std::atomic<bool> rung_ = false;
    std::mutex mutex_;
    std::condition_variable woken_;
};

/// One source of work for a polling thread: remembers that it has rung, so that the thread need
/// not look at the sources that have not. It starts raised.
class Flag final : public kafka::Listener {
public:
    explicit Flag(Doorbell& doorbell) : doorbell_{doorbell} {}

    /// Safe on any thread.
    void notify() override {
        raised_.store(true);
        doorbell_.ring();
    }

    [[nodiscard]] bool take() { return raised_.load() && raised_.exchange(false); }

private:
    Doorbell& doorbell_;
    std::atomic<bool> raised_ = true;
};

}  // namespace penstock::runtime

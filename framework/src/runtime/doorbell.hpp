#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>

#include "core/time.hpp"
#include "kafka/handles.hpp"

namespace penstock::runtime {

inline core::Time now() { return std::chrono::steady_clock::now(); }

/// What a polling thread sleeps on. A ring is never lost, and rings between two waits count as one.
///
/// It is a bare futex, because a condition variable that is built for an older glibc waits by the
/// wall clock, and would oversleep when that is set back.
class Doorbell {
public:
    /// Safe on any thread.
    void ring() {
        if (state_.exchange(State::Rung) != State::Asleep) return;
        syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
    }

    /// May return early.
    void wait_until(core::Time deadline) {
        if (state_.exchange(State::Asleep) != State::Rung) {
            const auto nanoseconds = core::Duration{deadline.time_since_epoch()}.count();
            const timespec until{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
            syscall(SYS_futex, &state_, FUTEX_WAIT_BITSET_PRIVATE, State::Asleep, &until, nullptr,
                    FUTEX_BITSET_MATCH_ANY);
        }
        state_.exchange(State::Quiet);
    }

private:
    enum class State : std::uint32_t { Quiet, Rung, Asleep };

    std::atomic<State> state_ = State::Quiet;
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

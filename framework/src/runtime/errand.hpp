#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <thread>
#include <utility>

#include "runtime/doorbell.hpp"

namespace penstock::runtime {

/// One blocking call at a time, made on a thread of its own so that the polling thread never waits
/// for a broker or a hook. Destroying it waits for that call.
template <typename Result>
class Errand {
public:
    explicit Errand(Doorbell& doorbell) : doorbell_{doorbell} {}

    /// From `start` until the result has been taken.
    [[nodiscard]] bool busy() const { return thread_.joinable(); }
    /// Whether destroying it would wait.
    [[nodiscard]] bool running() const { return busy() && !done_; }

    void start(std::function<Result()> call) {
        thread_ = std::jthread{[this, call = std::move(call)] {
            result_ = call();
            done_ = true;
            doorbell_.ring();
        }};
    }

    [[nodiscard]] std::optional<Result> take() {
        if (!done_) return std::nullopt;
        thread_.join();
        done_ = false;
        return std::exchange(result_, std::nullopt);
    }

private:
    Doorbell& doorbell_;
    std::optional<Result> result_;
    std::atomic<bool> done_ = false;
    std::jthread thread_;
};

}  // namespace penstock::runtime

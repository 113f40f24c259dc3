#pragma once

#include <algorithm>
#include <cstddef>

#include "core/time.hpp"

namespace penstock::core {

/// A token bucket that saves up at most 20 ms of its rate, and may go into debt for a batch.
/// Owned by the polling thread.
class RateLimiter {
public:
    explicit RateLimiter(double per_second) : rate_{per_second} {}

    [[nodiscard]] std::size_t available(Time now) {
        tokens_ = std::min(tokens_ + seconds(now - counted_at_) * rate_, 1 + rate_ / 50);
        counted_at_ = now;
        return tokens_ < 1 ? 0 : static_cast<std::size_t>(std::min(tokens_, 1e9));
    }

    /// The most that one batch may hold: a second's worth.
    [[nodiscard]] std::size_t largest_batch() const {
        return static_cast<std::size_t>(std::clamp(rate_, 1.0, 1e9));
    }

    void take(std::size_t records) { tokens_ -= static_cast<double>(records); }
    void give_back(std::size_t records) { tokens_ += static_cast<double>(records); }

    /// When one will be available; a millisecond away at least, to spare the polling thread.
    [[nodiscard]] Time next() const {
        const std::chrono::duration<double> wait{std::max((1 - tokens_) / rate_, 0.001)};
        return counted_at_ + std::chrono::ceil<Duration>(wait);
    }

private:
    double rate_;
    double tokens_ = 1;
    Time counted_at_;
};

}  // namespace penstock::core

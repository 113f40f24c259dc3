#pragma once

#include <chrono>

namespace penstock::core {

/// The core never reads a clock: each event brings its own time, real or simulated.
using Time = std::chrono::steady_clock::time_point;
using Duration = std::chrono::nanoseconds;

inline constexpr Time never = Time::max();

inline double seconds(Duration duration) { return std::chrono::duration<double>{duration}.count(); }

}  // namespace penstock::core

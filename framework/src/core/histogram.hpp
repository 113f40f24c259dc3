#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>

#include "core/time.hpp"

namespace penstock::core {

/// Durations counted in plain integers, for one thread to fill and others to copy.
struct Histogram {
    /// Upper bounds in seconds.
    static constexpr std::array bounds{1e-5, 1e-4, 5e-4, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                       0.1,  0.25, 0.5,  1.0,   2.5,    5.0,   10.0, 30.0,  60.0};

    /// Not cumulative. The last counts what exceeds every bound.
    std::array<std::uint64_t, bounds.size() + 1> counts{};
    double sum = 0;

    void observe(Duration each, std::uint64_t times = 1) {
        const double value = seconds(each);
        counts[static_cast<std::size_t>(std::ranges::lower_bound(bounds, value) -
                                        bounds.begin())] += times;
        sum += value * static_cast<double>(times);
    }

    void merge(const Histogram& other) {
        std::ranges::transform(counts, other.counts, counts.begin(), std::plus{});
        sum += other.sum;
    }
};

}  // namespace penstock::core

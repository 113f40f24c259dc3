#pragma once

#include <cstdint>
#include <initializer_list>

#include "core/time.hpp"

namespace penstock::simulation {

using namespace std::chrono_literals;
using core::Duration;
using core::Time;

/// SplitMix64. The standard distributions differ between libraries, and a seed must not.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_{seed} {}

    std::uint64_t next() {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits ^ bits >> 31;
    }

    std::size_t below(std::size_t count) { return next() % count; }
    int between(int least, int most) { return least + static_cast<int>(below(most - least + 1)); }
    bool percent(int chance) { return chance > 0 && between(1, 100) <= chance; }
    Duration up_to(Duration most) { return Duration{below(most.count() + 1)}; }

    template <typename T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

private:
    std::uint64_t state_;
};

}  // namespace penstock::simulation

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace penstock::simulation {

/// How one seed ended.
struct Outcome {
    std::string scenario;
    /// Empty if every guarantee held.
    std::vector<std::string> faults;
    std::size_t calls = 0;
    /// Differs between two runs that did not go the same way.
    std::uint64_t fingerprint = 0;

    bool operator==(const Outcome&) const = default;
};

/// Runs a group of engines through the scenario that the seed draws, heals it, waits for every
/// record to be committed, stops it, and judges the history.
Outcome simulate(std::uint64_t seed, bool trace);

}  // namespace penstock::simulation

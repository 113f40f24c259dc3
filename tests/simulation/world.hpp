#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "simulation/journal.hpp"
#include "simulation/log.hpp"
#include "simulation/scenario.hpp"
#include "simulation/timeline.hpp"

namespace penstock::simulation {

/// What every part of one run shares. All that happens in it follows from the seed.
struct World {
    World(std::uint64_t seed, bool trace) : random{seed}, tracing{trace} {}

    Random random;
    bool tracing;
    const Scenario scenario = draw_scenario(random);
    Timeline timeline;
    std::vector<Log> logs{static_cast<std::size_t>(scenario.partitions)};
    Journal journal{logs.size()};
    std::vector<std::string> faults;

    /// The trouble is over: whatever is left must now be finished and committed.
    bool healed = false;
    /// The stuck records still fail.
    bool stuck = true;
    /// Until then, every call says `Unavailable`.
    Time outage_ends;
    bool refused_metadata = false;

    Entry& entry_of(const penstock_record& record) {
        return logs[record.partition].find(record.offset);
    }

    /// Whether to inject a fault that has this chance.
    bool trouble(int percent) { return !healed && random.percent(percent); }
    Duration latency() { return random.up_to(scenario.latency); }

    /// For the promises that a history of calls and commits cannot show.
    void require(bool holds, const char* promise) {
        if (holds) return;
        faults.emplace_back(promise);
        trace("BROKEN: {}", promise);
    }

    template <typename... Args>
    void trace(fmt::format_string<Args...> format, Args&&... args) const {
        if (!tracing) return;
        fmt::println("{:11.6f} {}", core::seconds(timeline.now() - Timeline::origin),
                     fmt::vformat(format, fmt::make_format_args(args...)));
    }
};

}  // namespace penstock::simulation

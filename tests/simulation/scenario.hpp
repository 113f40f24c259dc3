#pragma once

#include <string>
#include <vector>

#include "core/options.hpp"
#include "simulation/random.hpp"

namespace penstock::simulation {

/// Something that is done to the running group.
enum class Upset {
    Join,
    Stop,
    Shuffle,
    Evict,
    Crash,
    Truncate,
    Expire,
    Outage,
    Pause,
    Skip,
    Retry
};

/// What one seed tests. Each kind of trouble is left out of most seeds, since one fault excuses
/// what would betray the mishandling of another. Chances are in percent.
struct Scenario {
    core::Options options;
    int members = 1;
    bool eager = false;
    Duration drain_timeout{};
    /// For the last commit, after the drain's.
    Duration commit_timeout{};
    /// The timeouts are longer than any call or commit, so every handover must be clean.
    bool patient = false;
    /// Also step just before the time that the engine asked for, when nothing may happen.
    bool early_steps = false;

    int partitions = 1;
    int records = 0;
    int keys = 1;
    int null_keys = 0;
    int gaps = 0;
    int large_records = 0;
    int repeated_deliveries = 0;
    /// By which a record shows that it came after a truncation: its epoch, or else its timestamp.
    bool epochs = true;

    Duration call_time{};
    int slow_calls = 0;
    int bad_records = 0;
    int emits = 0;
    /// The chance that an asynchronous call finishes its record before it returns.
    int prompt_calls = 0;
    /// The chance that a record of partition 0 fails until all other partitions are committed.
    int stuck_records = 0;

    Duration latency{};
    int refused_messages = 0;
    int failed_commits = 0;
    std::size_t metadata_limit = 0;

    /// How long records and trouble keep coming.
    Duration length{};
    std::vector<Upset> upsets;
};

Scenario draw_scenario(Random& random);
std::string describe(const Scenario& scenario);

}  // namespace penstock::simulation

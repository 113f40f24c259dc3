#include "simulation/scenario.hpp"

#include <fmt/format.h>

#include <array>

#include "core/commit_metadata.hpp"

namespace penstock::simulation {
namespace {

core::Options draw_options(Random& random) {
    using core::Ordering;
    using core::Shape;
    core::Options options;
    options.shape = random.pick({Shape::Single, Shape::Batch, Shape::Async});
    options.ordering =
        random.pick({Ordering::Key, Ordering::Key, Ordering::Partition, Ordering::None});
    options.concurrency = random.pick({1, 2, 4, 16});
    if (random.percent(10)) options.rate_limit = random.pick({200, 5000});
    options.window.records = random.pick({1, 3, 8, 8, 24, 24, 1000});
    options.window.bytes = random.pick({2000, 1 << 20, 1 << 20});
    options.batch.limit.records = random.pick({1, 4, 16, 500});
    options.batch.limit.bytes = random.pick({300, 1 << 20});
    options.batch.linger = random.pick({0ms, 10ms});
    options.commit.sync = random.percent(20);
    options.commit.interval = random.pick({10ms, 100ms, 1000ms});
    if (random.percent(25)) options.commit.every = random.pick({1, 7});
    options.retry.attempts = random.pick({1, 2, 5});
    options.retry.backoff = random.pick({1ms, 20ms});
    options.retry.max_backoff = random.pick({50ms, 400ms});
    if (random.percent(50)) options.dead_letter = {"dead", random.pick({2U, 100U})};
    return options;
}

std::vector<Upset> draw_upsets(Random& random) {
    using enum Upset;
    std::vector<Upset> kinds{Join, Stop, Shuffle};
    for (const Upset kind : {Evict, Crash, Truncate, Expire, Outage, Pause, Skip, Retry}) {
        if (random.percent(25)) kinds.push_back(kind);
    }
    std::vector<Upset> upsets(random.pick({0, 4, 12, 24}));
    for (Upset& upset : upsets) upset = kinds[random.below(kinds.size())];
    return upsets;
}

/// No guarantee isolates partitions in a window too small to give each a part.
void make_room_for_each_partition(Scenario& scenario) {
    core::Load& window = scenario.options.window;
    window = {std::max<std::size_t>(window.records, 8), 1 << 20};
    scenario.options.dead_letter.reset();
    scenario.options.retry.max_backoff = 400ms;
}

}  // namespace

Scenario draw_scenario(Random& random) {
    Scenario scenario{.options = draw_options(random),
                      .members = random.between(1, 3),
                      .eager = random.percent(50),
                      .drain_timeout = random.pick({0ms, 20ms, 300ms}),
                      .commit_timeout = random.pick({5ms, 500ms}),
                      .patient = random.percent(60),
                      .early_steps = random.percent(25),
                      .partitions = random.between(1, 4),
                      .records = random.pick({20, 80, 200}),
                      .keys = random.pick({1, 3, 10, 1000}),
                      .null_keys = random.pick({0, 20}),
                      .gaps = random.pick({0, 20}),
                      .large_records = random.pick({0, 0, 5}),
                      .repeated_deliveries = random.pick({0, 20}),
                      .epochs = random.percent(50),
                      .call_time = random.pick<Duration>({1us, 50us, 2ms, 20ms}),
                      .slow_calls = random.pick({0, 2, 5}),
                      .bad_records = random.pick({0, 5, 25}),
                      .emits = random.pick({0, 0, 30}),
                      .prompt_calls = random.pick({5, 5, 70, 95}),
                      .stuck_records = random.percent(8) ? random.pick({10, 100}) : 0,
                      .latency = random.pick({1ms, 10ms, 100ms}),
                      .refused_messages = random.pick({0, 30}),
                      .failed_commits = random.pick({0, 0, 40}),
                      .metadata_limit = random.percent(20) ? random.pick<std::size_t>({0, 28, 34})
                                                           : core::max_metadata_size,
                      .length = random.pick({100ms, 500ms, 2000ms}),
                      .upsets = draw_upsets(random)};
    if (scenario.patient) scenario.drain_timeout = scenario.commit_timeout = 2min;
    // The rate limiter asks to be woken late on purpose.
    if (scenario.options.rate_limit) scenario.early_steps = false;
    if (scenario.stuck_records > 0) make_room_for_each_partition(scenario);
    return scenario;
}

std::string describe(const Scenario& scenario) {
    constexpr std::array shapes{"single", "batch", "async"};
    constexpr std::array orderings{"key", "partition", "none"};
    const core::Options& options = scenario.options;
    return fmt::format(
        "{} handler, ordering {}, concurrency {}, window {}/{} B, {} commits, {} attempts, {} dead "
        "letters, {} rebalances, {} records in {} partitions, {}% stuck, metadata limit {}",
        shapes.at(static_cast<std::size_t>(options.shape)),
        orderings.at(static_cast<std::size_t>(options.ordering)), options.concurrency,
        options.window.records, options.window.bytes, options.commit.sync ? "sync" : "async",
        options.retry.attempts, options.dead_letter ? "with" : "no",
        scenario.eager ? "eager" : "cooperative", scenario.records, scenario.partitions,
        scenario.stuck_records, scenario.metadata_limit);
}

}  // namespace penstock::simulation

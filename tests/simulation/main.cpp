// Runs a range of seeds, or traces one.

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <span>

#include "simulation/simulation.hpp"

namespace {

using penstock::simulation::Outcome;
using penstock::simulation::simulate;

constexpr std::size_t most_failures = 10;
/// One seed in this many runs twice, to show that it replays.
constexpr std::uint64_t replay_every = 100;

/// Written before each seed, since a signal handler may not format.
std::array<char, 64> last_words;
std::size_t last_words_size = 0;

void name_the_seed(int signal) {
    [[maybe_unused]] const auto written = write(STDOUT_FILENO, last_words.data(), last_words_size);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

Outcome run_seed(std::uint64_t seed, bool trace) {
    last_words_size =
        fmt::format_to_n(last_words.data(), last_words.size(), "seed {} crashed\n", seed).size;
    Outcome outcome = simulate(seed, trace);
    if (seed % replay_every == 0 && simulate(seed, false) != outcome) {
        outcome.faults.emplace_back("a seed replays exactly");
    }
    if (!outcome.faults.empty()) fmt::println("seed {} failed: {}", seed, outcome.scenario);
    for (const auto& fault : outcome.faults) fmt::println("  broken: {}", fault);
    return outcome;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception aborts, and that names the seed.
int main(int argc, char** argv) {
    const std::span arguments{argv, static_cast<std::size_t>(argc)};
    std::uint64_t first = 0;
    std::uint64_t count = 1;
    if (argc < 2 || argc > 3 || !absl::SimpleAtoi(arguments[1], &first) ||
        (argc == 3 && !absl::SimpleAtoi(arguments[2], &count))) {
        fmt::println(stderr,
                     "usage: simulation FIRST COUNT   run that many seeds\n"
                     "       simulation SEED          replay one, and print its events");
        return 2;
    }
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    for (const int signal : {SIGABRT, SIGSEGV, SIGTERM}) std::signal(signal, name_the_seed);

    std::size_t seeds = 0;
    std::size_t failures = 0;
    std::size_t calls = 0;
    for (; seeds < count && failures < most_failures; ++seeds) {
        const Outcome outcome = run_seed(first + seeds, argc == 2);
        failures += outcome.faults.empty() ? 0 : 1;
        calls += outcome.calls;
    }
    fmt::println("{} seeds, {} calls, {} failed", seeds, calls, failures);
    if (failures > 0 && argc == 3) fmt::println("To replay one: {} SEED", arguments[0]);
    return failures > 0 ? 1 : 0;
}

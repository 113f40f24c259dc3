#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <thread>

#include "cli/serve.hpp"

namespace penstock::cli {
namespace {

void draw_progress(std::span<observe::Observed* const> pipelines) {
    std::uint64_t finished = 0;
    std::uint64_t left = 0;
    for (const auto* pipeline : pipelines) {
        for (const auto& snapshot : pipeline->snapshots()) {
            if (!snapshot) continue;
            for (const auto& [name, topic] : snapshot->totals.topics) {
                finished += topic.done + topic.dead_lettered + topic.skipped;
            }
            for (const auto& partition : snapshot->partitions) {
                left += static_cast<std::uint64_t>(partition.backlog);
            }
        }
    }
    if (finished + left == 0) return;
    constexpr std::uint64_t width = 30;
    const std::uint64_t filled = width * finished / (finished + left);
    // The cursor goes back to the start of the line, so that a log line overwrites the bar.
    fmt::print(stderr, "\x1b[K[{:#<{}}{:<{}}] {:3}% {} of {}\r", "", filled, "", width - filled,
               100 * finished / (finished + left), finished, finished + left);
}

void show_progress(const std::stop_token& stop, std::span<observe::Observed* const> pipelines) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds{100})) {
        draw_progress(pipelines);
    }
    fmt::print(stderr, "\x1b[K");
}

}  // namespace

Exit run(const RunArguments& arguments) {
    const bool progress = arguments.until_end && isatty(STDERR_FILENO) != 0;
    return serve(config::load(arguments.file),
                 {.until_end = arguments.until_end, .paused = arguments.paused},
                 progress ? show_progress : Companion{});
}

}  // namespace penstock::cli

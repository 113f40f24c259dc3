#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>

#include "commands.hpp"
#include "work.hpp"

namespace {

/// Prints how many steps of `compute` fit in a microsecond, by the best of many short trials.
void calibrate(const bench::Job& /*job*/) {
    using Clock = std::chrono::steady_clock;
    constexpr int steps = 200'000;
    std::chrono::duration<double, std::micro> best = std::chrono::hours{1};
    for (int trial = 0; trial < 200; ++trial) {
        const auto start = Clock::now();
        if (bench::compute(trial, steps) == 0) throw std::logic_error{"compute gave 0"};
        best = std::min<decltype(best)>(best, Clock::now() - start);
    }
    std::printf("%f\n", steps / best.count());
}

}  // namespace

int main(int argc, char** argv) try {
    const std::map<std::string_view, void (*)(const bench::Job&)> commands{
        {"generate", bench::generate},  {"calibrate", calibrate},
        {"bare", bench::bare_loop},     {"forward", bench::forward_loop},
        {"http", bench::http_loop},     {"line-sink", bench::line_sink},
        {"http-sink", bench::http_sink}};
    if (argc != 3 || !commands.contains(argv[1])) throw std::runtime_error{"expected COMMAND JOB"};
    commands.at(argv[1])(bench::Job{argv[2]});
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

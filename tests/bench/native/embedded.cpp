// The single-record handler as a lambda, in a program with its own main().

#include <cstdio>
#include <penstock/app.hpp>

#include "work.hpp"

int main(int argc, char** argv) try {
    if (argc != 2) throw std::runtime_error{"expected FILE"};
    const bench::Job job{std::filesystem::path{argv[1]}.replace_extension("job")};
    bench::Board board{job};
    auto handle = [work = bench::Work{job, board, bench::Work::Values::Padded}](
                      const penstock::Record& record, penstock::Context& /*context*/) mutable {
        return work.handle(record.value()) ? penstock::done() : penstock::retry("the failing key");
    };
    return penstock::App::from_file(argv[1], {penstock::handler("lambda", handle)}).run();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

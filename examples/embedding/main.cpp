// Adds up the bytes of a topic until it is told to stop.

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <penstock/app.hpp>

namespace {

std::atomic<penstock::App*> running = nullptr;

void stop(int) {
    if (penstock::App* app = running) app->stop();
}

}  // namespace

int main(int argc, char** argv) try {
    // Workers call the lambda at the same time, so what it shares must be safe for that.
    std::atomic<std::size_t> records = 0;
    std::atomic<std::size_t> bytes = 0;
    const auto tally = [&](const penstock::Record& record, penstock::Context&) {
        ++records;
        bytes += record.value().size();
        return penstock::done();
    };

    auto app = penstock::App::from_file(argc > 1 ? argv[1] : "app.yaml",
                                        {penstock::handler("tally", tally)});
    running = &app;
    std::signal(SIGINT, stop);
    std::signal(SIGTERM, stop);
    const int code = app.run();
    running = nullptr;

    std::cout << records << " records, " << bytes << " bytes\n" << std::flush;
    if (!app.quiescent()) std::quick_exit(code);
    return code;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 78;
}

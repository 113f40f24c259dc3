#include "cli/workers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "observe/control_protocol.hpp"
#include "observe/socket_folder.hpp"

namespace penstock::cli {

namespace fs = std::filesystem;

std::vector<std::string> holdings(const fs::path& socket, const std::string& kind) {
    std::vector<std::string> names;
    try {
        std::istringstream lines{observe::ask(socket, {"GET", observe::holdings_path}).body};
        for (std::string line; std::getline(lines, line);) {
            if (line.starts_with(kind + ' ')) names.push_back(line.substr(kind.size() + 1));
        }
    } catch (const std::runtime_error& error) {
        // One frozen worker must not keep the operator from the others.
        fmt::print(stderr, "{}\n", error.what());
    }
    return names;
}

std::vector<fs::path> find_workers(const WorkerChoice& choice) {
    if (choice.socket) return {*choice.socket};
    auto sockets = observe::live_sockets();
    if (choice.pid) {
        std::erase_if(sockets,
                      [&](const auto& each) { return observe::pid_of(each) != choice.pid; });
    }
    if (sockets.empty()) {
        throw std::runtime_error{fmt::format(
            "no running worker{} has a control socket in {}\n"
            "Run this as the worker's user, with its XDG_RUNTIME_DIR, or give --socket.",
            choice.pid ? fmt::format(" with pid {}", *choice.pid) : "",
            observe::socket_folder().string())};
    }
    if (sockets.size() > 1 && choice.pipeline) {
        std::erase_if(sockets, [&](const auto& each) {
            return std::ranges::count(holdings(each, "pipeline"), *choice.pipeline) == 0;
        });
        if (sockets.empty()) throw UsageError{"no worker has a pipeline named " + *choice.pipeline};
    }
    return sockets;
}

fs::path find_worker(const WorkerChoice& choice) {
    const auto sockets = find_workers(choice);
    if (sockets.size() == 1) return sockets.front();

    std::string message = "several workers run here; choose one with --pid or --socket:";
    for (const auto& socket : sockets) {
        message += fmt::format("\n  --pid {:<8} --socket {}  ({})", observe::pid_of(socket),
                               socket.string(), fmt::join(holdings(socket, "pipeline"), ", "));
    }
    throw UsageError{message};
}

}  // namespace penstock::cli

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "cli/commands.hpp"
#include "cli/status_view.hpp"
#include "cli/workers.hpp"
#include "observe/http.hpp"

namespace penstock::cli {
namespace {

using Json = nlohmann::ordered_json;
using Sockets = std::vector<std::filesystem::path>;

Json fetch(const std::filesystem::path& socket, const std::optional<std::string>& pipeline) {
    auto status = Json::parse(observe::ask(socket, {"GET", "/status"}).body);
    if (!pipeline) return status;
    auto& pipelines = status.at("pipelines").get_ref<Json::array_t&>();
    std::erase_if(pipelines, [&](const Json& each) { return each.at("name") != *pipeline; });
    if (pipelines.empty()) throw UsageError{"this worker has no pipeline named " + *pipeline};
    return status;
}

std::string report(const Sockets& sockets, const StatusArguments& arguments, StatusStyle style) {
    std::string out;
    for (const auto& socket : sockets) {
        const auto status = fetch(socket, arguments.worker.pipeline);
        if (!out.empty()) out += '\n';
        out += arguments.json ? status.dump() + '\n' : render_status(status, style);
    }
    return out;
}

/// Writes over the last frame, since clearing first flickers, and never past the foot of the
/// screen. It sets no terminal mode, so Ctrl-C has nothing to restore.
void draw(const std::string& frame, std::size_t rows, std::size_t columns) {
    std::string out = "\x1b[H";
    std::istringstream lines{frame};
    std::size_t used = 0;
    for (std::string line; std::getline(lines, line);) {
        used += line.size() / columns + 1;
        if (used >= rows) break;
        out += line + "\x1b[K\n";
    }
    std::cout << out << "\x1b[J" << std::flush;
}

void show_frame(const Sockets& sockets, const StatusArguments& arguments) {
    winsize screen{};
    if (arguments.json || ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) != 0) {
        std::cout << report(sockets, arguments, {.live = true}) << std::flush;
        return;
    }
    const std::size_t rows = screen.ws_row > 0 ? screen.ws_row : 24;
    draw(report(sockets, arguments, {.live = true, .rows = std::max<std::size_t>(rows / 2, 1)}),
         rows, screen.ws_col > 0 ? screen.ws_col : 80);
}

}  // namespace

Exit status(const StatusArguments& arguments) {
    // Tables can follow one another, but a program expects one document.
    const auto sockets =
        arguments.json ? Sockets{find_worker(arguments.worker)} : find_workers(arguments.worker);
    if (!arguments.watch) {
        std::cout << report(sockets, arguments, {}) << std::flush;
        return std::cout ? Exit::Clean : Exit::Failure;
    }
    while (std::cout) {
        show_frame(sockets, arguments);
        std::this_thread::sleep_for(std::chrono::milliseconds{500});
    }
    return Exit::Failure;
}

}  // namespace penstock::cli

#include "observe/observatory.hpp"

#include <pthread.h>
#include <spdlog/spdlog.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "observe/control_socket.hpp"
#include "observe/endpoints.hpp"
#include "observe/stall_log.hpp"

namespace penstock::observe {
namespace {

std::string address(const std::string& host, std::uint16_t port) {
    const bool ipv6 = host.find(':') != std::string::npos;
    return fmt::format("{}:{}", ipv6 ? '[' + host + ']' : host, port);
}

std::unique_ptr<HttpServer> serve(config::Listen listen, const Pipelines& pipelines) {
    // An image sets this, so that probes reach a worker whatever file a team mounts into it.
    const char* host = std::getenv("PENSTOCK_HTTP_HOST");
    if (listen.is_default && host != nullptr && *host != '\0') listen.host = host;

    const auto on_port = [&](std::uint16_t port) {
        auto server = std::make_unique<HttpServer>(
            listen.host, port,
            [pipelines](const Request& request) { return answer_read_only(pipelines, request); });
        spdlog::info("listening on http://{}", address(listen.host, server->port()));
        return server;
    };
    try {
        return on_port(listen.port);
    } catch (const std::runtime_error& error) {
        const auto fault =
            fmt::format("cannot listen on {}: {}", address(listen.host, listen.port), error.what());
        if (!listen.is_default) {
            throw config::Error{fault + "; set http.listen to another address, or to off"};
        }
        spdlog::warn("{}; taking a free port. Set http.listen to choose one", fault);
        return on_port(0);
    }
}

/// Records matter more than the means to steer them, so a worker runs without.
std::unique_ptr<ControlSocket> open_control_socket(const Pipelines& pipelines) {
    try {
        auto socket = std::make_unique<ControlSocket>(pipelines);
        spdlog::info("control socket at {}", socket->path().string());
        return socket;
    } catch (const std::runtime_error& error) {
        spdlog::warn(
            "no control socket, so the penstock command cannot reach this worker: {}. "
            "Set XDG_RUNTIME_DIR to a writable folder",
            error.what());
        return nullptr;
    }
}

void log_stalls(const std::stop_token& stop, const Pipelines& pipelines) {
    pthread_setname_np(pthread_self(), "stall-log");
    std::vector<StallLog> logs(pipelines.size());
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any alarm;
    const auto stopped = [&] { return stop.stop_requested(); };
    while (!alarm.wait_for(lock, stop, std::chrono::seconds{1}, stopped)) {
        for (std::size_t i = 0; i < pipelines.size(); ++i) {
            for (const auto& [warning, text] : logs[i].review(Report{*pipelines[i]})) {
                spdlog::default_logger()
                    ->clone(pipelines[i]->settings().name)
                    ->log(warning ? spdlog::level::warn : spdlog::level::info, text);
            }
        }
    }
}

}  // namespace

struct Observatory::Parts {
    std::unique_ptr<HttpServer> http;
    std::unique_ptr<ControlSocket> control;
    std::jthread stall_log;
};

Observatory::Observatory(const config::Settings& settings, std::vector<Observed*> pipelines)
    : parts_{std::make_unique<Parts>()} {
    if (settings.listen) parts_->http = serve(*settings.listen, pipelines);
    if (settings.control_socket) parts_->control = open_control_socket(pipelines);
    parts_->stall_log = std::jthread{log_stalls, std::move(pipelines)};
}

Observatory::~Observatory() = default;

}  // namespace penstock::observe

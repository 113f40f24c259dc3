#include "cli/serve.hpp"

#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>

#include "allocator/allocator.hpp"
#include "observe/logging.hpp"
#include "observe/observatory.hpp"
#include "plugin/crash_report.hpp"

namespace penstock::cli {
namespace {

/// Turns the first SIGTERM or SIGINT into a stop, and ends the process at the second or when the
/// stop has taken too long. The handler only counts an event, so it does not matter which thread
/// gets the signal, and a plugin's child processes inherit no blocked signals.
class Terminator {
public:
    explicit Terminator(core::Duration timeout) : timeout_{timeout} {
        // Left open for the life of the process, as a handler may run at any time.
        events = eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE);
        std::signal(SIGTERM, wake);
        std::signal(SIGINT, wake);
        // A closed pipe is an error for whoever wrote to it, and no reason to die uncommitted.
        std::signal(SIGPIPE, SIG_IGN);
        thread_ = std::jthread{[this](const std::stop_token& done) { watch(done); }};
    }

    ~Terminator() {
        thread_.request_stop();
        wake();
    }

    /// Until there is a service, a signal just ends the process: nothing has been read.
    void guard(runtime::Service& service) {
        const std::lock_guard lock{mutex_};
        service_ = &service;
        code_ = Exit::Failure;
    }

    /// The service has stopped. What is left is tidying up, which gets the same deadline.
    void conclude(Exit code) {
        const std::lock_guard lock{mutex_};
        service_ = nullptr;
        code_ = code;
        if (!signalled_) wake();
    }

private:
    static void wake(int /*signal*/ = 0) { eventfd_write(events, 1); }

    static void wait_until(core::Time deadline) {
        pollfd event{.fd = events, .events = POLLIN};
        while (std::chrono::steady_clock::now() < deadline) {
            eventfd_t count = 0;
            if (poll(&event, 1, deadline == core::never ? -1 : 10) > 0 &&
                eventfd_read(events, &count) == 0)
                return;
        }
    }

    void watch(const std::stop_token& done) {
        wait_until(core::never);
        const core::Time deadline = std::chrono::steady_clock::now() + timeout_ * 39 / 40;
        std::unique_lock lock{mutex_};
        if (service_ != nullptr) {
            signalled_ = true;
            service_->stop();
        }
        if (code_ && !done.stop_requested()) {
            lock.unlock();
            wait_until(deadline);
            lock.lock();
        }
        if (!done.stop_requested()) _exit(static_cast<int>(code_.value_or(Exit::Clean)));
    }

    static inline int events = -1;
    core::Duration timeout_;
    std::mutex mutex_;
    runtime::Service* service_ = nullptr;
    bool signalled_ = false;
    /// What to exit with, if it comes to that; absent until there is a service.
    std::optional<Exit> code_;
    std::jthread thread_;
};

/// Well under the documented bound, which is 48 MiB and twice each window.
void limit_retention(const config::Settings& settings) {
    std::size_t bytes = 32 << 20;
    for (const auto& pipeline : settings.pipelines) bytes += pipeline.options.window.bytes;
    allocator::retention_limit = bytes;
}

Exit exit_code(runtime::Ending ending) {
    return ending == runtime::Ending::Clean ? Exit::Clean : Exit::Failure;
}

runtime::Ending observe_and_run(const config::Settings& settings, runtime::Service& service,
                                const Companion& companion, Terminator& terminator) {
    const auto pipelines = service.pipelines();
    const observe::Observatory observatory{settings, pipelines};
    std::jthread beside;
    if (companion) beside = std::jthread{companion, std::span{pipelines}};
    terminator.guard(service);
    const runtime::Ending ending = service.run();
    terminator.conclude(exit_code(ending));
    if (ending == runtime::Ending::Clean) {
        spdlog::info("stopped");
    } else {
        spdlog::error("stopped after a failure");
    }
    return ending;
}

}  // namespace

Exit serve(const config::Settings& settings, const runtime::RunOptions& options,
           const Companion& companion, const std::function<Exit(runtime::Ending)>& conclude) {
    observe::set_up_logging(settings.log);
    plugin::install_crash_report(settings.log.format);
    limit_retention(settings);
    observe::log_remarks(settings);

    Terminator terminator{settings.shutdown_timeout};
    auto service = std::make_unique<runtime::Service>(settings, options);
    const runtime::Ending ending = observe_and_run(settings, *service, companion, terminator);
    const Exit code = conclude ? conclude(ending) : exit_code(ending);
    if (service->quiescent()) return code;
    // The threads that are left would trip over static destructors.
    service.reset();
    std::fflush(nullptr);
    _exit(static_cast<int>(code));
}

}  // namespace penstock::cli

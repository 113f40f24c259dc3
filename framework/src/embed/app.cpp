#include <penstock/runtime.h>
#include <semaphore.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <map>
#include <thread>

#include "embed/boundary.hpp"
#include "observe/logging.hpp"
#include "observe/observatory.hpp"
#include "plugin/host.hpp"
#include "runtime/service.hpp"

namespace penstock::embed {
namespace {

config::Settings load(const penstock_app_options& options) {
    if (options.file == nullptr && options.yaml == nullptr) {
        throw std::invalid_argument{"an app needs a configuration: a file, or YAML"};
    }
    auto settings = options.file != nullptr
                        ? config::load(options.file)
                        : config::parse(options.yaml, "yaml", std::filesystem::current_path());
    start_logging(settings);
    observe::log_remarks(settings);
    return settings;
}

runtime::RunOptions run_options(const penstock_app_options& options) {
    return {.until_end = options.until_end != 0,
            .paused = options.paused != 0,
            .embedded = {options.plugins, options.plugins + options.plugin_count}};
}

}  // namespace

/// Stops a service at the word of any thread or signal handler. A handler may post a semaphore but
/// not take a lock, so a thread of its own does the stopping.
class Stopper {
public:
    explicit Stopper(runtime::Service& service) {
        sem_init(&asked_, 0, 0);
        thread_ = std::thread{[this, &service] {
            TEMP_FAILURE_RETRY(sem_wait(&asked_));
            if (!closing_) service.stop();
        }};
    }
    Stopper(const Stopper&) = delete;
    Stopper& operator=(const Stopper&) = delete;
    ~Stopper() {
        closing_ = true;
        stop();
        thread_.join();
        sem_destroy(&asked_);
    }

    void stop() { sem_post(&asked_); }

private:
    sem_t asked_{};
    std::atomic<bool> closing_ = false;
    std::thread thread_;
};

}  // namespace penstock::embed

struct penstock_app {
    explicit penstock_app(const penstock_app_options& options)
        : settings{penstock::embed::load(options)},
          service{settings, penstock::embed::run_options(options)},
          observatory{settings, service.pipelines()},
          stopper{service} {
        for (auto* pipeline : service.pipelines()) {
            const std::string& name = pipeline->settings().name;
            pipelines.try_emplace(name, name, *pipeline);
        }
    }

    const penstock::config::Settings settings;
    penstock::runtime::Service service;
    penstock::observe::Observatory observatory;
    penstock::embed::Stopper stopper;
    std::map<std::string, penstock_pipeline> pipelines;
    std::atomic<bool> started = false;
};

using penstock::embed::guarded;

penstock_app* penstock_app_create(const penstock_app_options* options) {
    return guarded<penstock_app*>(nullptr, [&] {
        penstock::embed::check_size(*options);
        return new penstock_app{*options};
    });
}

int penstock_app_run(penstock_app* app) try {
    if (app->started.exchange(true)) throw std::logic_error{"an app runs only once"};
    return app->service.run() == penstock::runtime::Ending::Clean ? 0 : 1;
} catch (const std::exception& error) {
    spdlog::error("{}", penstock::embed::last_error() = error.what());
    return 1;
}

void penstock_app_stop(penstock_app* app) { app->stopper.stop(); }

penstock_pipeline* penstock_app_pipeline(penstock_app* app, const char* name) {
    return guarded<penstock_pipeline*>(nullptr, [&] {
        if (name == nullptr) {
            if (app->pipelines.size() == 1) return &app->pipelines.begin()->second;
            throw std::invalid_argument{"there are several pipelines, so name one"};
        }
        if (app->pipelines.contains(name)) return &app->pipelines.at(name);
        throw std::invalid_argument{fmt::format("there is no pipeline named {:?}", name)};
    });
}

int penstock_app_quiescent(const penstock_app* app) {
    return !app->started || app->service.quiescent() ? 1 : 0;
}

void penstock_app_destroy(penstock_app* app) { delete app; }

// Runs pipelines inside your own program. Link to penstock::runtime.
#pragma once

#include <penstock/runtime.h>

#include <memory>
#include <penstock/plugin.hpp>
#include <penstock/sdk/embedded.hpp>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace penstock {

struct AppOptions {
    /// Stop once everything that was in the partitions at assignment is finished.
    bool until_end = false;
    /// Start with every partition paused.
    bool paused = false;
};

/// What `penstock run` does, less the handling of signals.
class App {
public:
    /// Both check the configuration, build the handlers and begin to serve metrics, or throw
    /// `Error`. A pipeline that names none of `handlers` loads its plugin as usual.
    static App from_file(const std::string& path, std::vector<Embedded> handlers = {},
                         AppOptions options = {}) {
        return App{path.c_str(), nullptr, std::move(handlers), options};
    }
    static App from_yaml(const std::string& yaml, std::vector<Embedded> handlers = {},
                         AppOptions options = {}) {
        return App{nullptr, yaml.c_str(), std::move(handlers), options};
    }

    App(const App&) = delete;
    App& operator=(const App&) = delete;
    ~App() {
        // A stuck call may still be using its handler.
        if (!quiescent()) std::ignore = handlers_.release();
        penstock_app_destroy(app_);
    }

    /// Runs until stopped; once only. Returns an exit code: 0 after a clean stop, and 1 after a
    /// fatal error or an unconfirmed last commit.
    [[nodiscard]] int run() { return penstock_app_run(app_); }

    /// Has `run` drain, commit and return. Safe on any thread, and in a signal handler.
    void stop() { penstock_app_stop(app_); }

    /// The handle on a pipeline. The name may be left out if there is only one. Throws `Error`.
    [[nodiscard]] Control control(const std::string& pipeline = {}) {
        auto* found = penstock_app_pipeline(app_, pipeline.empty() ? nullptr : pipeline.c_str());
        if (found == nullptr) throw Error{penstock_last_error()};
        return {penstock_host_table(), found};
    }

    /// False if `run` gave up waiting for a call or a broker: then leave by `std::quick_exit`.
    [[nodiscard]] bool quiescent() const { return penstock_app_quiescent(app_) != 0; }

private:
    App(const char* file, const char* yaml, std::vector<Embedded> handlers, AppOptions options)
        : handlers_{std::make_unique<std::vector<Embedded>>(std::move(handlers))} {
        std::vector<const penstock_plugin*> plugins;
        for (const Embedded& each : *handlers_) plugins.push_back(each.get());
        const penstock_app_options raw{.size = sizeof raw,
                                       .file = file,
                                       .yaml = yaml,
                                       .plugins = plugins.data(),
                                       .plugin_count = plugins.size(),
                                       .until_end = options.until_end ? 1 : 0,
                                       .paused = options.paused ? 1 : 0};
        app_ = penstock_app_create(&raw);
        if (app_ == nullptr) throw Error{penstock_last_error()};
    }

    std::unique_ptr<std::vector<Embedded>> handlers_;
    penstock_app* app_ = nullptr;
};

}  // namespace penstock

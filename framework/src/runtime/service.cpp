#include "runtime/service.hpp"

#include <spdlog/spdlog.h>
#include <tbb/global_control.h>

#include <algorithm>

#include "runtime/pipeline.hpp"

namespace penstock::runtime {

struct Service::State {
    RunOptions options;
    core::Duration shutdown_timeout{};
    Doorbell doorbell;
    std::atomic<bool> stopping = false;
    std::optional<tbb::global_control> parallelism;
    std::vector<std::unique_ptr<Pipeline>> pipelines;

    void stop() {
        stopping = true;
        doorbell.ring();
    }
};

Service::Service(const config::Settings& settings, const RunOptions& options)
    : state_{std::make_unique<State>(options, settings.shutdown_timeout)} {
    std::size_t workers = 0;
    for (const auto& pipeline : settings.pipelines) {
        state_->pipelines.push_back(std::make_unique<Pipeline>(
            pipeline, settings.directory, state_->options, [&state = *state_] { state.stop(); }));
        workers += state_->pipelines.back()->workers();
    }
    // TBB counts the main thread, and by default allows no more workers than there are cores.
    state_->parallelism.emplace(tbb::global_control::max_allowed_parallelism, workers + 1);
}

Service::~Service() {
    if (quiescent()) return;
    for (const auto& pipeline : state_.release()->pipelines) pipeline->unload_plugin();
}

Ending Service::run() {
    const auto& pipelines = state_->pipelines;
    for (const auto& pipeline : pipelines) pipeline->start();
    const auto reached_end = [&] { return std::ranges::all_of(pipelines, &Pipeline::reached_end); };
    while (!state_->stopping && !reached_end()) {
        state_->doorbell.wait_until(state_->options.until_end
                                        ? now() + std::chrono::milliseconds{20}
                                        : now() + std::chrono::hours{1});
    }

    if (state_->options.until_end && !reached_end()) {
        spdlog::warn("stopping before the end; run it again for the rest");
    }
    spdlog::info("stopping: draining and committing");
    const core::Time deadline = now() + state_->shutdown_timeout * 19 / 20;
    for (const auto& pipeline : pipelines) pipeline->begin_stop(state_->shutdown_timeout);
    Ending ending = Ending::Clean;
    for (const auto& pipeline : pipelines) {
        if (pipeline->finish(deadline) == Ending::Failed) ending = Ending::Failed;
    }
    return ending;
}

void Service::stop() { state_->stop(); }

std::vector<observe::Observed*> Service::pipelines() const {
    std::vector<observe::Observed*> observed;
    observed.reserve(state_->pipelines.size());
    for (const auto& pipeline : state_->pipelines) observed.push_back(pipeline.get());
    return observed;
}

bool Service::quiescent() const {
    return std::ranges::all_of(state_->pipelines, &Pipeline::disposable);
}

}  // namespace penstock::runtime

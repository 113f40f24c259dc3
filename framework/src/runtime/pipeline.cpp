#include "runtime/pipeline.hpp"

#include <penstock/abi.h>
#include <spdlog/spdlog.h>
#include <tbb/info.h>

#include <algorithm>

namespace penstock::runtime {
namespace {

const penstock_plugin* find_embedded(const RunOptions& run, const std::string& name) {
    const auto found = std::ranges::find_if(
        run.embedded, [&](const penstock_plugin* plugin) { return plugin->name == name; });
    return found != run.embedded.end() ? *found : nullptr;
}

/// Gathers the effects that each of several consumers reports, and answers with all of them.
core::Control::Answer gathering(std::size_t consumers, core::Control::Answer answer) {
    struct Gathered {
        std::mutex mutex;
        std::size_t missing = 0;
        std::vector<core::Effect> effects;
    };
    auto gathered = std::make_shared<Gathered>();
    gathered->missing = consumers;
    return [gathered, answer = std::move(answer)](const std::vector<core::Effect>& effects) {
        const std::lock_guard lock{gathered->mutex};
        gathered->effects.insert(gathered->effects.end(), effects.begin(), effects.end());
        if (--gathered->missing > 0) return;
        std::ranges::sort(gathered->effects, {}, &core::Effect::partition);
        answer(std::move(gathered->effects));
    };
}

}  // namespace

Pipeline::Pipeline(config::Pipeline settings, const std::filesystem::path& directory,
                   const RunOptions& run, std::function<void()> stop)
    : settings_{std::move(settings)},
      stop_{std::move(stop)},
      plugin_{std::in_place, settings_, directory, *this,
              find_embedded(run, settings_.handler.plugin)},
      pool_{std::in_place, make_handlers()} {
    if (run.until_end) finish_line_.emplace(settings_.consumers);
    const Commons commons{settings_, run, *plugin_, finish_line_ ? &*finish_line_ : nullptr};
    for (std::size_t i = 0; i < settings_.consumers; ++i) {
        pollers_.push_back(std::make_unique<Poller>(commons, i, *pool_, stop_));
    }
    std::unique_lock lock{mutex_};
    accepting_ = true;
    lock.unlock();
    for (auto& [command, answer] : early_requests_) submit(std::move(command), std::move(answer));
}

/// Also settles the options that depend on the plugin.
std::vector<std::unique_ptr<core::Handler>> Pipeline::make_handlers() {
    const auto cores = static_cast<std::size_t>(tbb::info::default_concurrency());
    core::Options& options = settings_.options;
    plugin_->settle(options, cores);
    const bool async = options.shape == core::Shape::Async;
    std::vector<std::unique_ptr<core::Handler>> handlers(
        async ? std::min(cores, options.concurrency) : options.concurrency);
    for (auto& handler : handlers) handler = plugin_->make_handler();
    return handlers;
}

void Pipeline::start() {
    spdlog::default_logger()
        ->clone(settings_.name)
        ->info("starting {} {} with a concurrency of {}", plugin_name(), plugin_version(),
               settings_.options.concurrency);
    pool_->start();
    for (const auto& poller : pollers_) {
        exits_.push_back(
            std::async(std::launch::async, [&poller = *poller] { return poller.run(); }));
    }
}

void Pipeline::begin_stop(core::Duration timeout) {
    // Each step leaves time for those after it.
    const core::Time time = now();
    const Poller::Deadlines deadlines{
        .handover = {.drain = time + std::min(settings_.drain_timeout, timeout * 6 / 10),
                     .commit = time + timeout * 8 / 10},
        .leave = time + timeout * 9 / 10};
    for (const auto& poller : pollers_) poller->stop(deadlines);
}

Ending Pipeline::finish(core::Time deadline) {
    bool clean = true;
    for (auto& future : exits_) {
        const bool ended = future.wait_until(deadline) == std::future_status::ready;
        const auto exit = ended ? future.get() : Poller::Exit{};
        clean = clean && exit.clean;
        in_plugin_ = in_plugin_ || exit.in_plugin;
        disposable_ = disposable_ && exit.disposable;
    }
    // A call that outlasted the drain has been cancelled, and gets a moment to notice.
    if (!pool_->stop(std::min(deadline, now() + std::chrono::seconds{1}))) in_plugin_ = true;
    return clean ? Ending::Clean : Ending::Failed;
}

void Pipeline::unload_plugin() {
    if (in_plugin_) return;
    pool_.reset();
    plugin_.reset();
}

void Pipeline::submit(core::Command command, Answer answer) {
    if (const std::lock_guard lock{mutex_}; !accepting_) {
        early_requests_.push_back({std::move(command), std::move(answer)});
        return;
    }
    if (answer) answer = gathering(pollers_.size(), std::move(answer));
    for (const auto& poller : pollers_) poller->submit({command, answer});
}

std::vector<std::shared_ptr<const core::Snapshot>> Pipeline::snapshots() const {
    std::vector<std::shared_ptr<const core::Snapshot>> snapshots;
    snapshots.reserve(pollers_.size());
    for (const auto& poller : pollers_) snapshots.push_back(poller->snapshot());
    return snapshots;
}

}  // namespace penstock::runtime

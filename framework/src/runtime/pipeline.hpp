#pragma once

#include <future>
#include <memory>
#include <vector>

#include "observe/observed.hpp"
#include "runtime/poller.hpp"

namespace penstock::runtime {

/// One pipeline of a configuration: its plugin, its workers and its consumers' threads.
///
/// What `Observed` declares is safe on any thread; the rest is for the thread that runs the
/// service.
class Pipeline final : public observe::Observed {
public:
    /// Loads the plugin, and builds its handlers. `stop` stops the whole service, from any thread.
    /// Throws `config::Error`.
    Pipeline(config::Pipeline settings, const std::filesystem::path& directory,
             const RunOptions& run, std::function<void()> stop);

    void start();
    /// For `--until-end`.
    [[nodiscard]] bool reached_end() const { return finish_line_ && finish_line_->crossed(now()); }
    /// Drains, commits and leaves the group, all within `timeout`. Only the first call counts.
    void begin_stop(core::Duration timeout);

    /// Waits for what `begin_stop` began, and then for the workers.
    Ending finish(core::Time deadline);
    /// Whether it can be destroyed without waiting for a broker or the plugin.
    [[nodiscard]] bool disposable() const { return disposable_ && !in_plugin_; }
    /// For one that cannot: still runs the plugin's destructors, unless a thread is inside it.
    void unload_plugin();

    void submit(core::Command command, Answer answer) override;
    void stop() override { stop_(); }
    [[nodiscard]] const config::Pipeline& settings() const override { return settings_; }
    [[nodiscard]] std::string plugin_name() const override { return plugin_->name(); }
    [[nodiscard]] std::string plugin_version() const override { return plugin_->version(); }
    [[nodiscard]] std::size_t workers() const override { return pool_->size(); }
    [[nodiscard]] std::vector<std::shared_ptr<const core::Snapshot>> snapshots() const override;
    [[nodiscard]] std::vector<prometheus::MetricFamily> plugin_metrics() const override {
        return plugin_->metrics();
    }

private:
    std::vector<std::unique_ptr<core::Handler>> make_handlers();

    config::Pipeline settings_;
    std::function<void()> stop_;
    /// Guards the next two: a plugin may send commands before there are consumers to take them.
    std::mutex mutex_;
    std::vector<Request> early_requests_;
    bool accepting_ = false;
    std::optional<FinishLine> finish_line_;
    /// Outlive the plugin, whose threads may still complete calls and look at records.
    std::vector<std::unique_ptr<Poller>> pollers_;
    std::optional<plugin::Plugin> plugin_;
    std::optional<WorkerPool> pool_;
    std::vector<std::future<Poller::Exit>> exits_;
    bool in_plugin_ = false;
    bool disposable_ = true;
};

}  // namespace penstock::runtime

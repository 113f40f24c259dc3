#include "plugin/trial.hpp"

#include <algorithm>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <utility>

#include "core/engine.hpp"
#include "core/job.hpp"
#include "plugin/no_control.hpp"
#include "plugin/plugin.hpp"
#include "plugin/steady_clock.hpp"
#include "plugin/trial_feed.hpp"

namespace penstock::plugin {
namespace {

using namespace std::chrono_literals;
using core::Verdict;

/// Completions, on their way from the handler's threads to the trial's.
class Mailbox final : public core::Completions {
public:
    using Items = std::vector<std::pair<core::Ticket, core::Result>>;

    void complete(core::Ticket ticket, core::Result result) override {
        const std::scoped_lock lock{mutex_};
        items_.emplace_back(ticket, std::move(result));
        arrived_.notify_one();
    }

    /// Nothing, if nothing came in that time.
    Items take(core::Duration patience) {
        std::unique_lock lock{mutex_};
        arrived_.wait_for(lock, patience, [this] { return !items_.empty(); });
        return std::exchange(items_, {});
    }

private:
    std::mutex mutex_;
    std::condition_variable arrived_;
    Items items_;
};

core::Options options_for(const config::Pipeline& pipeline, const Plugin& plugin) {
    core::Options options = pipeline.options;
    plugin.settle(options, 1);
    if (options.shape != core::Shape::Async) options.concurrency = 1;
    options.commit = {.enabled = false};
    options.dead_letter = {"set-aside", std::numeric_limits<std::size_t>::max()};
    return options;
}

/// The engine's whole world in a trial: one worker, and a broker that accepts everything. What the
/// engine asks for is noted, and done after its step, since a port may not call back into it.
class Runner final : core::Port {
public:
    Runner(const config::Pipeline& pipeline, const std::filesystem::path& directory,
           std::span<const Sample> samples, const penstock_plugin* embedded)
        : trial_{.fates = std::vector<Fate>(samples.size())},
          feed_{pipeline, samples, trial_.fates},
          plugin_{std::in_place, pipeline, directory, control_, embedded},
          options_{options_for(pipeline, *plugin_)},
          engine_{options_, *this, mailbox_, 1},
          handler_{plugin_->make_handler()} {}
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    ~Runner() { close_plugin(); }

    Trial run() && {
        if (!assign()) return std::move(trial_);
        while (!feed_.finished() && step()) {
        }
        conclude();
        check_hook("on_revoked", plugin_->on_revoked(feed_.partitions()));
        close_plugin();
        for (const auto& [ticket, result] : mailbox_.take(0s)) {
            if (calls_.erase(ticket) == 0) report(core::Incident::RepeatedCompletion, nullptr);
        }
        return std::move(trial_);
    }

private:
    /// Its threads may read the engine's records until they have ended.
    void close_plugin() {
        handler_.reset();
        plugin_.reset();
    }

    bool check_hook(const std::string& name, const std::optional<std::string>& failure) {
        if (failure) trial_.faults.push_back(name + " failed: " + *failure);
        return !failure;
    }

    bool assign() {
        std::vector<Assigned> partitions;
        for (auto& id : feed_.partitions()) partitions.push_back({std::move(id)});
        if (!check_hook("on_assigned", plugin_->on_assigned(partitions))) return false;
        engine_.set_time(now_);
        for (const Assigned& partition : partitions) feed_.assign(engine_, partition);
        return true;
    }

    /// False if it is waiting for asynchronous calls that are long past their deadline.
    bool step() {
        engine_.set_time(now_);
        feed_.fill(engine_);
        const core::Time wake_at = engine_.step();
        if (serve()) {
            leap_ = 1ms;
            now_ += 1ns;
        } else if (!calls_.empty()) {
            return collect(options_.timeout + 1s);
        } else {
            // The engine wakes often with nothing to do, so a long wait is crossed in leaps.
            now_ = std::max(wake_at, now_ + leap_);
            leap_ = std::min<core::Duration>(leap_ * 2, 1min);
        }
        return true;
    }

    bool serve() {
        const bool busy = !jobs_.empty() || !causes_.empty() || !skips_.empty();
        for (const auto& skip : std::exchange(skips_, {})) engine_.execute(skip);
        for (core::Job* job : std::exchange(jobs_, {})) work(*job);
        for (core::Record* cause : std::exchange(causes_, {})) {
            engine_.delivered(*cause, {Verdict::Done});
        }
        return busy;
    }

    void work(core::Job& job) {
        job.run(*handler_, SteadyClock{});
        for (std::size_t i = 0; i < job.size(); ++i) {
            if (job.result(i).verdict != Verdict::Pending) continue;
            calls_.emplace(job.plan().first_ticket + i, &fate_of(job.record(i)));
        }
        engine_.job_ended(job);
    }

    bool collect(core::Duration patience) {
        auto completions = mailbox_.take(patience);
        for (auto& [ticket, result] : completions) {
            calls_.erase(ticket);
            engine_.completed(ticket, std::move(result));
        }
        return !completions.empty();
    }

    void conclude() {
        for (const std::size_t index : feed_.finished_samples()) {
            Fate& fate = trial_.fates[index];
            if (fate.verdict != Verdict::None) continue;
            fate.verdict = Verdict::Done;
            fate.reason.clear();
            ++fate.attempts;
        }
        for (const auto& [ticket, fate] : calls_) {
            fate->verdict = Verdict::Pending;
            fate->reason = "its Completion was not finished within the timeout";
            ++fate->attempts;
        }
    }

    Fate& fate_of(const core::Record& record) {
        return trial_.fates[static_cast<std::size_t>(record.position)];
    }

    void run(core::Job& job) override { jobs_.push_back(&job); }
    void commit(std::span<const core::Commit>) override {}
    void refetch(core::Partition& partition) override { feed_.refetch(partition); }

    void produce(const core::Message& message, core::Record& cause) override {
        if (cause.stage != core::Stage::DeadLettering) fate_of(cause).emitted.push_back(message);
        causes_.push_back(&cause);
    }

    void report(core::Incident incident, const core::Record* record) override {
        if (incident == core::Incident::RepeatedCompletion) {
            const std::string fault = "the handler finished a Completion twice";
            if (std::ranges::count(trial_.faults, fault) == 0) trial_.faults.push_back(fault);
        }
        if (record == nullptr || fate_of(*record).verdict != Verdict::None) return;
        Fate& fate = fate_of(*record);
        fate.attempts = record->history->failures;
        fate.reason = record->history->reason;
        const bool set_aside = incident == core::Incident::DeadLettered;
        if (!set_aside && fate.attempts < options_.retry.attempts) return;
        fate.verdict = record->history->verdict;
        if (set_aside) return;
        // The engine would wait for an unavailable dependency for ever.
        skips_.push_back({.kind = core::Command::Kind::Skip,
                          .topic = record->topic,
                          .partition = record->partition,
                          .position = {core::Position::Kind::Offset, record->position}});
    }

    Trial trial_;
    TrialFeed feed_;
    NoControl control_;
    Mailbox mailbox_;
    std::optional<Plugin> plugin_;
    core::Options options_;
    core::Engine engine_;
    std::unique_ptr<core::Handler> handler_;

    core::Time now_ = core::Time{} + 1h;
    core::Duration leap_ = 1ms;
    std::vector<core::Job*> jobs_;
    std::vector<core::Record*> causes_;
    std::vector<core::Command> skips_;
    /// Asynchronous calls in flight.
    std::map<core::Ticket, Fate*> calls_;
};

}  // namespace

Trial run_trial(const config::Pipeline& pipeline, const std::filesystem::path& directory,
                std::span<const Sample> samples, const penstock_plugin* embedded) {
    return Runner{pipeline, directory, samples, embedded}.run();
}

std::string_view name_of(Verdict verdict) {
    switch (verdict) {
        case Verdict::Done:
            return "done";
        case Verdict::Retry:
            return "retry";
        case Verdict::Unavailable:
            return "unavailable";
        case Verdict::Reject:
            return "reject";
        case Verdict::Pending:
            return "unfinished";
        default:
            return "not run";
    }
}

}  // namespace penstock::plugin

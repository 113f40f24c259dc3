#pragma once

#include <atomic>
#include <utility>

#include "core/engine.hpp"
#include "runtime/mailbox.hpp"

namespace penstock::runtime {

/// Where one consumer's jobs and asynchronous calls come back to. A wake-up costs more than most
/// records do, so a job that ends wakes the polling thread only if that has something to do.
class Inbox final : public core::Completions {
public:
    explicit Inbox(Doorbell& doorbell) : doorbell_{doorbell} {}

    /// For the polling thread.
    void job_queued(std::size_t spare_jobs) {
        low_water_.store(spare_jobs / 2 + 1, std::memory_order_relaxed);
        queued_.fetch_add(1, std::memory_order_relaxed);
    }

    /// For the polling thread: whether a plain success is worth waking it for. True if it has to
    /// look again before it sleeps, since a job may have just ended without ringing.
    bool await_jobs(bool awaited) { return !awaited_.exchange(awaited) && awaited; }

    /// For the polling thread: tells the engine all that has come back.
    void deliver(core::Engine& engine) {
        for (core::Job* job : ended_.take()) engine.job_ended(*job);
        for (auto& [ticket, result] : completions_.take())
            engine.completed(ticket, std::move(result));
    }

    /// For a worker.
    void job_started() { queued_.fetch_sub(1, std::memory_order_relaxed); }
    void job_ended(core::Job& job) {
        // An asynchronous call is timed until the polling thread hears of its end.
        const bool plain = job.plan().shape != core::Shape::Async && job.size() == 1 &&
                           job.calls() == 1 && !job.result(0).report &&
                           job.result(0).verdict == core::Verdict::Done;
        ended_.leave(&job);
        // While plenty is queued, a later job can do the waking for this one too.
        const bool stocked =
            queued_.load(std::memory_order_relaxed) > low_water_.load(std::memory_order_relaxed);
        if (!stocked && (!plain || awaited_)) doorbell_.ring();
    }

    void complete(core::Ticket ticket, core::Result result) override {
        completions_.post({ticket, std::move(result)});
    }

private:
    Doorbell& doorbell_;
    Mailbox<core::Job*> ended_{doorbell_};
    Mailbox<std::pair<core::Ticket, core::Result>> completions_{doorbell_};
    std::atomic<std::size_t> queued_ = 0;
    std::atomic<std::size_t> low_water_ = 0;
    std::atomic<bool> awaited_ = true;
};

}  // namespace penstock::runtime

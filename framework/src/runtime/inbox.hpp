#pragma once

#include <concurrentqueue.h>

#include <array>
#include <atomic>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "core/call.hpp"
#include "core/engine.hpp"
#include "runtime/doorbell.hpp"

namespace penstock::runtime {

/// Items from any thread, for a polling thread to take. It has a lock, where a `ConcurrentQueue`
/// would keep a buffer for every thread of a plugin that ever posted.
template <typename Item>
class Mailbox {
public:
    explicit Mailbox(Doorbell& doorbell) : flag_{doorbell} {}

    void post(Item item) {
        std::unique_lock lock{mutex_};
        posted_.push_back(std::move(item));
        if (posted_.size() > 1) return;
        lock.unlock();
        flag_.notify();
    }

    /// Valid until the next call.
    [[nodiscard]] std::span<Item> take() {
        taken_.clear();
        if (!flag_.take()) return {};
        const std::lock_guard lock{mutex_};
        taken_.swap(posted_);
        return taken_;
    }

private:
    Flag flag_;
    std::mutex mutex_;
    std::vector<Item> posted_;
    std::vector<Item> taken_;
};

/// Where one consumer's jobs and asynchronous calls come back to.
class Inbox final : public core::Completions {
public:
    explicit Inbox(Doorbell& doorbell) : doorbell_{doorbell}, completions_{doorbell} {}

    /// For the polling thread.
    void job_queued(std::size_t spare_jobs) {
        low_water_.store(spare_jobs / 2 + 1, std::memory_order_relaxed);
        queued_.fetch_add(1, std::memory_order_relaxed);
    }

    /// For the polling thread: whether a plain success is worth waking it for. True if it has to
    /// look again before it sleeps, since a job may have just ended without ringing.
    bool await_jobs(bool awaited) { return awaited_.exchange(awaited ? 1 : 0) == 0 && awaited; }

    /// For a worker.
    void job_started() { queued_.fetch_sub(1, std::memory_order_relaxed); }
    void job_ended(core::Job& job) {
        const bool plain = job.size() == 1 && job.calls() == 1 && !job.result(0).report &&
                           job.result(0).verdict == core::Verdict::Done;
        ended_.enqueue(&job);
        // While plenty is queued, a later job can do the waking for this one too.
        if (queued_.load(std::memory_order_relaxed) > low_water_.load(std::memory_order_relaxed)) {
            return;
        }
        // A write, so that either this sees the polling thread's word or that thread sees the job.
        if (!plain || awaited_.fetch_or(0) != 0) doorbell_.ring();
    }

    void complete(core::Ticket ticket, core::Result result) override {
        completions_.post({ticket, std::move(result)});
    }

    /// For the polling thread: tells the engine all that has come back.
    void deliver(core::Engine& engine) {
        std::array<core::Job*, 64> jobs;
        while (const std::size_t count =
                   ended_.try_dequeue_bulk(token_, jobs.begin(), jobs.size())) {
            for (core::Job* job : std::span{jobs.data(), count}) engine.job_ended(*job);
        }
        for (auto& [ticket, result] : completions_.take())
            engine.completed(ticket, std::move(result));
    }

private:
    struct Traits : moodycamel::ConcurrentQueueDefaultTraits {
        /// While this table grows, every other worker that ends its first job spins.
        // NOLINTNEXTLINE(readability-identifier-naming)
        static constexpr std::size_t INITIAL_IMPLICIT_PRODUCER_HASH_SIZE = 4096;
    };

    Doorbell& doorbell_;
    moodycamel::ConcurrentQueue<core::Job*, Traits> ended_;
    moodycamel::ConsumerToken token_{ended_};
    std::atomic<std::size_t> queued_ = 0;
    std::atomic<std::size_t> low_water_ = 0;
    std::atomic<int> awaited_ = 1;
    Mailbox<std::pair<core::Ticket, core::Result>> completions_;
};

}  // namespace penstock::runtime

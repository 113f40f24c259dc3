#pragma once

#include <blockingconcurrentqueue.h>
#include <tbb/task_arena.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "core/call.hpp"
#include "runtime/inbox.hpp"

namespace penstock::runtime {

/// One pipeline's workers: a TBB arena whose tasks are resident loops, each with its own handler,
/// asleep on one ready queue. A task for each job would leave idle workers spinning.
///
/// A `tbb::global_control` must allow this many workers before the pool is made. Once started, it
/// may be destroyed only after `stop` has succeeded.
class WorkerPool {
public:
    explicit WorkerPool(std::vector<std::unique_ptr<core::Handler>> handlers);

    [[nodiscard]] std::size_t size() const { return handlers_.size(); }

    void start();
    /// Safe on any thread.
    void submit(core::Job& job, Inbox& inbox) { ready_.enqueue({&job, &inbox}); }
    /// Ends the loops. False if some call did not return in time.
    [[nodiscard]] bool stop(core::Time deadline);

private:
    /// With no job, it tells one worker to leave.
    struct Task {
        core::Job* job = nullptr;
        Inbox* inbox = nullptr;
    };

    struct Traits : moodycamel::ConcurrentQueueDefaultTraits {
        /// Spinning would take a core from the threads that make the next job.
        static constexpr int MAX_SEMA_SPINS = 0;  // NOLINT(readability-identifier-naming)
    };

    void work(core::Handler& handler);

    std::vector<std::unique_ptr<core::Handler>> handlers_;
    moodycamel::BlockingConcurrentQueue<Task, Traits> ready_;
    tbb::task_arena arena_;
    std::mutex mutex_;
    std::condition_variable left_;
    std::size_t working_ = 0;
};

}  // namespace penstock::runtime

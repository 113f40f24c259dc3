#include "runtime/worker_pool.hpp"

#include <pthread.h>

#include "plugin/steady_clock.hpp"

namespace penstock::runtime {

WorkerPool::WorkerPool(std::vector<std::unique_ptr<core::Handler>> handlers)
    : handlers_{std::move(handlers)}, arena_{static_cast<int>(size()), 0} {}

void WorkerPool::start() {
    const std::lock_guard lock{mutex_};
    working_ = size();
    for (const auto& handler : handlers_) {
        arena_.enqueue([this, &handler = *handler] { work(handler); });
    }
}

bool WorkerPool::stop(core::Time deadline) {
    std::unique_lock lock{mutex_};
    for (std::size_t i = 0; i < working_; ++i) ready_.enqueue({});
    return left_.wait_until(lock, deadline, [this] { return working_ == 0; });
}

void WorkerPool::work(core::Handler& handler) {
    pthread_setname_np(pthread_self(), "penstock-work");
    // Orders this after `start` in a way that ThreadSanitizer can see, as it cannot see into TBB.
    std::unique_lock lock{mutex_};
    lock.unlock();
    const plugin::SteadyClock clock;
    moodycamel::ConsumerToken token{ready_};
    for (Task task; ready_.wait_dequeue(token, task), task.job != nullptr;) {
        task.inbox->job_started();
        task.job->run(handler, clock);
        task.inbox->job_ended(*task.job);
    }
    lock.lock();
    if (--working_ == 0) left_.notify_one();
}

}  // namespace penstock::runtime

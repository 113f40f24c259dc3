#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "core/async_calls.hpp"
#include "core/job.hpp"
#include "core/job_sizer.hpp"
#include "core/rate_limiter.hpp"
#include "core/scheduler.hpp"

namespace penstock::core {

/// Packs ready records into jobs, and brings their results back to the scheduler.
///
/// Invariant: each record that it takes lands exactly once, with its result, or with none if the
/// job was closed before the record started. Owned by the polling thread.
class Dispatcher {
public:
    Dispatcher(Context& context, const Window& window, Scheduler& scheduler,
               FailurePolicy& failures, Completions& completions);

    /// Hands out all the jobs that may start. Returns when time alone could let another.
    Time dispatch();
    /// Collects what long jobs have finished, and takes back what a slow call is holding up.
    /// Returns when to look again.
    Time sweep();
    /// Takes back every record that has not started.
    void recall();

    void job_ended(Job& job);
    void completed(Ticket ticket, Result result);

    /// How many jobs it keeps queued beyond those that workers are running.
    [[nodiscard]] std::size_t spare_jobs() const;
    /// Records in jobs whose results have not been collected.
    [[nodiscard]] std::size_t records_out() const { return records_out_; }
    /// Whether calls are so cheap, and so many records wait for them, that reading more would only
    /// push those out of the processor's cache.
    [[nodiscard]] bool stocked() const;
    /// Whether `concurrency` allows one more call than have been handed out.
    [[nodiscard]] bool worker_free() const;
    /// The snapshot must have its partitions, in order.
    void describe(Snapshot& snapshot) const;

private:
    struct Tracked : Job {
        bool out = false;
        /// Records below this have landed.
        std::size_t collected = 0;
        /// How many the worker had claimed when the job was closed.
        std::optional<std::size_t> closed_at;
        /// How many it had claimed at the last sweep.
        std::size_t seen = 0;
    };

    [[nodiscard]] std::size_t jobs_out() const { return jobs_.size() - idle_.size(); }
    [[nodiscard]] bool has_capacity() const;
    static void describe_blockers(const Tracked& job, Snapshot& snapshot);
    [[nodiscard]] std::size_t allowance(Time& wake_at);
    [[nodiscard]] bool batch_is_due(std::size_t limit, Time& wake_at) const;
    Tracked& blank_job();
    void fill(Tracked& job, std::size_t limit);
    void fill_batch(Tracked& job, std::size_t limit);
    void launch(Tracked& job);
    void close(Tracked& job);
    void collect(Tracked& job, std::size_t up_to);
    void hand_back(Tracked& job, std::size_t index, Result result);
    void end_async(std::optional<AsyncCalls::Ended> ended);
    void land(Record& record, Result result);

    Context& context_;
    const Window& window_;
    Scheduler& scheduler_;
    FailurePolicy& failures_;
    Completions& completions_;
    JobSizer sizer_;
    std::optional<RateLimiter> rate_;
    AsyncCalls async_;
    /// Jobs are reused, so the steady state allocates none.
    std::deque<Tracked> jobs_;
    std::vector<Tracked*> idle_;
    /// The open jobs that make several calls.
    std::vector<Tracked*> watched_;
    std::size_t records_out_ = 0;
    Time next_sweep_;
    /// Calls count as cheap until then, so that one which hangs does not stop the reading.
    Time cheap_until_;
    Time rate_limited_at_ = Time::min();
    bool was_probing_ = false;
};

}  // namespace penstock::core

#include "core/dispatcher.hpp"

#include <algorithm>
#include <utility>

namespace penstock::core {
namespace {

/// The next record of the lane, if it may run straight after this one.
Record* follower(const Record& record) {
    Record* next = record.next_in_lane;
    return next != nullptr && next->stage == Stage::Waiting && !next->condemned ? next : nullptr;
}

}  // namespace

Dispatcher::Dispatcher(Context& context, const Window& window, Scheduler& scheduler,
                       FailurePolicy& failures, Completions& completions)
    : context_{context},
      window_{window},
      scheduler_{scheduler},
      failures_{failures},
      completions_{completions},
      rate_{context.options.rate_limit} {}

Time Dispatcher::dispatch() {
    if (!std::exchange(was_probing_, failures_.probing()) && was_probing_) recall();
    Time wake_at = never;
    while (!scheduler_.ready().empty() && has_capacity()) {
        const std::size_t limit = allowance(wake_at);
        if (limit == 0) break;
        const bool batch = context_.options.shape == Shape::Batch && !failures_.probing();
        if (batch && !batch_is_due(limit, wake_at)) break;

        Tracked& job = blank_job();
        if (failures_.probing()) {
            job.add(scheduler_.ready().pop_probe());
            failures_.probed();
        } else if (batch) {
            fill_batch(job, limit);
        } else {
            fill(job, limit);
        }
        launch(job);
    }
    if (stocked()) wake_at = std::min(wake_at, cheap_until_);
    return watched_.empty() ? wake_at : std::min(wake_at, next_sweep_);
}

Time Dispatcher::sweep() {
    if (watched_.empty()) return never;
    if (context_.now < next_sweep_) return next_sweep_;
    next_sweep_ = context_.now + sizer_.patience();
    std::erase_if(watched_, [this](Tracked* job) {
        if (job->closed_at) return true;
        const std::size_t claimed = job->claimed();
        if (claimed == 0) return false;
        if (claimed == std::exchange(job->seen, claimed)) {
            close(*job);
            return true;
        }
        collect(*job, claimed - 1);
        return false;
    });
    return next_sweep_;
}

void Dispatcher::recall() {
    for (Tracked& job : jobs_) {
        if (job.out && !job.closed_at) close(job);
    }
}

void Dispatcher::job_ended(Job& ended) {
    auto& job = static_cast<Tracked&>(ended);
    invariant(job.out, "a job ends once");
    collect(job, job.closed_at.value_or(job.size()));
    sizer_.measured(job.busy(), job.calls());
    if (job.calls() > 0 && job.busy() < JobSizer::cheap * job.size()) {
        cheap_until_ = context_.now + std::chrono::milliseconds{5};
    }
    context_.totals.worker_busy += job.busy();
    if (job.plan().shape != Shape::Async) context_.totals.handler_duration.merge(job.durations());
    if (job.size() > 1) std::erase(watched_, &job);
    job.out = false;
    idle_.push_back(&job);
}

void Dispatcher::completed(Ticket ticket, Result result) {
    if (async_.awaits(ticket)) return end_async(async_.completed(ticket, std::move(result)));
    ++context_.totals.repeated_completions;
    context_.port.report(Incident::RepeatedCompletion, nullptr);
}

std::size_t Dispatcher::spare_jobs() const {
    const Options& options = context_.options;
    if (options.commit.sync || options.shape == Shape::Async || rate_) return 0;
    return sizer_.spare(options.concurrency, options.shape == Shape::Batch ? 1 : sizer_.records());
}

void Dispatcher::describe(Snapshot& snapshot) const {
    Time oldest = async_.oldest();
    std::size_t running = 0;
    for (const Tracked& job : jobs_) {
        if (!job.out) continue;
        const Time began = job.call_began();
        oldest = std::min(oldest, began);
        if (began != never) ++running;
        if (began == never && !job.closed_at) snapshot.ready_records += job.size();
        describe_blockers(job, snapshot);
    }
    const bool async = context_.options.shape == Shape::Async;
    snapshot.calls_running = running + (async ? async_.size() - records_out_ : 0);
    snapshot.longest_call = context_.now - std::min(oldest, context_.now);
    snapshot.rate_limited =
        !scheduler_.ready().empty() && rate_limited_at_ + std::chrono::seconds{1} > context_.now;
}

bool Dispatcher::stocked() const {
    const Options& options = context_.options;
    if (cheap_until_ <= context_.now || options.shape == Shape::Async) return false;
    const std::size_t batches = options.shape == Shape::Batch ? 3 * options.batch.limit.records : 0;
    return records_out_ + scheduler_.ready().size() >= std::max<std::size_t>(batches, 1536);
}

bool Dispatcher::worker_free() const {
    const Options& options = context_.options;
    return (options.shape == Shape::Async ? async_.size() : jobs_out()) < options.concurrency;
}

/// A record is `Running` once it is in a job, but an operator needs to know if it is in a call.
void Dispatcher::describe_blockers(const Tracked& job, Snapshot& snapshot) {
    const std::size_t claimed = job.closed_at.value_or(job.claimed());
    for (std::size_t i = job.collected; i < job.closed_at.value_or(job.size()); ++i) {
        const Record& record = job.record(i);
        if (&record != record.home->tracker.unfinished().first()) continue;
        Blocker& blocker = *std::ranges::lower_bound(snapshot.partitions, record.home->id, {},
                                                     &PartitionSnapshot::id)
                                ->blocker;
        if (i < claimed) {
            blocker.since = job.call_began();
        } else {
            blocker.stage = Stage::Ready;
        }
    }
}

bool Dispatcher::has_capacity() const {
    const Options& options = context_.options;
    if (scheduler_.unanswered_bytes() > options.window.bytes / 2) return false;
    if (options.shape == Shape::Async) return worker_free();
    return jobs_out() < options.concurrency + spare_jobs();
}

/// The most records that the next job may hold.
std::size_t Dispatcher::allowance(Time& wake_at) {
    const Options& options = context_.options;
    const bool batch = options.shape == Shape::Batch;
    if (failures_.probing() && context_.now < failures_.next_probe()) {
        wake_at = failures_.next_probe();
        return 0;
    }
    std::size_t limit = batch ? options.batch.limit.records : sizer_.run();
    if (options.shape == Shape::Async) {
        limit = std::min(sizer_.records(), options.concurrency - async_.size());
    }
    if (const auto every = options.commit.every; every && options.commit.sync && !batch) {
        limit = std::min(limit, *every - context_.uncommitted % *every);
    }
    if (!rate_) return limit;
    const std::size_t tokens = rate_->available(context_.now);
    if (tokens > 0) return std::min(limit, batch ? rate_->largest_batch() : tokens);
    wake_at = rate_->next();
    // Dated by the end of the wait, which at a low rate is long after its start.
    rate_limited_at_ = wake_at;
    return 0;
}

bool Dispatcher::batch_is_due(std::size_t limit, Time& wake_at) const {
    const Options& options = context_.options;
    Load found;
    const bool full = scheduler_.ready().any_of([&](const Record& leader) {
        for (const Record* record = &leader; record != nullptr; record = follower(*record)) {
            found.bytes += record->bytes;
            if (++found.records >= limit || found.bytes >= options.batch.limit.bytes) return true;
        }
        return false;
    });
    if (full) return true;
    // A short batch may as well grow until a worker is free.
    if (!worker_free()) return false;
    const Time due_at = scheduler_.ready().front().admitted_at + options.batch.linger;
    if (due_at <= context_.now || window_.full()) return true;
    wake_at = due_at;
    return false;
}

Dispatcher::Tracked& Dispatcher::blank_job() {
    if (idle_.empty()) idle_.push_back(&jobs_.emplace_back());
    Tracked& job = *idle_.back();
    idle_.pop_back();
    job.clear();
    job.collected = job.seen = 0;
    job.closed_at.reset();
    return job;
}

void Dispatcher::fill(Tracked& job, std::size_t limit) {
    ReadyQueue& ready = scheduler_.ready();
    const std::size_t run = context_.options.shape == Shape::Async ? sizer_.streak() : limit;
    const std::size_t enough =
        std::min(limit, sizer_.records(ready.size() / context_.options.concurrency));
    while (job.size() < enough && !ready.empty()) {
        const std::size_t end = std::min(job.size() + run, limit);
        for (Record* record = &ready.pop(); record != nullptr;
             record = job.size() < end ? follower(*record) : nullptr) {
            job.add(*record);
        }
    }
}

void Dispatcher::fill_batch(Tracked& job, std::size_t limit) {
    ReadyQueue& ready = scheduler_.ready();
    std::size_t bytes = 0;
    const auto fits = [&](const Record& record) {
        const bool light = bytes + record.bytes <= context_.options.batch.limit.bytes;
        return job.size() == 0 || (job.size() < limit && light);
    };
    std::size_t lanes = 0;
    for (; !ready.empty() && fits(ready.front()); ++lanes) {
        for (Record* record = &ready.pop(); record != nullptr && fits(*record);
             record = follower(*record)) {
            job.add(*record);
            bytes += record->bytes;
        }
    }
    if (lanes > 1) job.sort_by_offset();
}

void Dispatcher::launch(Tracked& job) {
    const Options& options = context_.options;
    bool last_attempt = false;
    const Ticket first_ticket = async_.next_ticket();
    for (std::size_t i = 0; i < job.size(); ++i) {
        Record& record = job.record(i);
        record.stage = Stage::Running;
        record.since = context_.now;
        last_attempt = last_attempt || failures_.on_last_attempt(record);
        if (options.shape == Shape::Async) async_.begin(record);
    }
    // No record may become a dead letter for another's fault, so a last attempt fails alone.
    job.seal({.shape = options.shape,
              .timeout = options.timeout,
              .time_each_call = options.shape == Shape::Batch || sizer_.worth_timing_each_call(),
              .halve_on_retry = last_attempt || options.retry.attempts == 1,
              .halve_on_unavailable = last_attempt,
              .completions = &completions_,
              .first_ticket = first_ticket});
    if (rate_) rate_->take(job.size());
    if (job.size() > 1 && options.shape != Shape::Batch) {
        if (watched_.empty()) next_sweep_ = context_.now + sizer_.patience();
        watched_.push_back(&job);
    }
    job.out = true;
    records_out_ += job.size();
    context_.port.run(job);
}

void Dispatcher::close(Tracked& job) {
    const std::size_t claimed = job.close();
    job.closed_at = claimed;
    if (claimed > 0 && job.plan().shape != Shape::Batch) collect(job, claimed - 1);
    for (std::size_t i = claimed; i < job.size(); ++i) hand_back(job, i, {});
}

void Dispatcher::collect(Tracked& job, std::size_t up_to) {
    while (job.collected < up_to) {
        // Records that were read together waited equally long, and are counted together.
        const Time admitted_at = job.record(job.collected).admitted_at;
        std::size_t first_calls = 0;
        for (auto& i = job.collected; i < up_to && job.record(i).admitted_at == admitted_at; ++i) {
            if (i + 16 < up_to) job.record(i + 16).prefetch_links();
            if (i + 8 < up_to) scheduler_.expect(job.record(i + 8));
            if (job.record(i).attempt == 1 && job.result(i).verdict != Verdict::None) ++first_calls;
            hand_back(job, i, std::move(job.result(i)));
        }
        context_.totals.queue_wait.observe(job.began() - admitted_at, first_calls);
    }
}

void Dispatcher::hand_back(Tracked& job, std::size_t index, Result result) {
    --records_out_;
    if (job.plan().shape != Shape::Async) return land(job.record(index), std::move(result));
    if (result.verdict != Verdict::None) sizer_.returned(result.verdict == Verdict::Pending);
    end_async(async_.returned(job.plan().first_ticket + index, std::move(result)));
}

void Dispatcher::end_async(std::optional<AsyncCalls::Ended> ended) {
    if (!ended) return;
    if (ended->result.verdict != Verdict::None) {
        context_.totals.handler_duration.observe(context_.now - ended->record->since);
    }
    land(*ended->record, std::move(ended->result));
}

void Dispatcher::land(Record& record, Result result) {
    Totals& totals = context_.totals;
    switch (result.verdict) {
        case Verdict::Done:
            ++totals.calls_done;
            break;
        case Verdict::None:
            if (rate_) rate_->give_back(1);
            break;
        case Verdict::Unavailable:
            ++totals.calls_unavailable;
            break;
        case Verdict::Reject:
            ++totals.calls_reject;
            break;
        default:
            ++totals.calls_retry;
    }
    scheduler_.land(record, std::move(result));
}

}  // namespace penstock::core

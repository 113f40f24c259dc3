#include "simulation/workers.hpp"

#include "simulation/member.hpp"

namespace penstock::simulation {

using core::Shape;
using core::Verdict;

Workers::Workers(World& world, Member& member) : world_{world}, member_{member} {
    const core::Options& options = world.scenario.options;
    workers_.resize(options.shape == Shape::Async ? 2 : options.concurrency);
    for (Worker& worker : workers_) idle_.push_back(&worker);
}

void Workers::run(core::Job& job) {
    queue_.push_back(&job);
    if (idle_.empty()) return;
    world_.timeline.after(world_.random.up_to(50us),
                          [this, worker = idle_.back()] { take_job(*worker); });
    idle_.pop_back();
}

void Workers::take_job(Worker& worker) {
    if (queue_.empty() || !member_.alive()) return idle_.push_back(&worker);
    worker.job = queue_.front();
    queue_.pop_front();
    begin_call(worker);
}

void Workers::begin_call(Worker& worker) {
    worker.call = worker.job->next_call(world_.timeline);
    if (worker.call == nullptr) {
        member_.engine().job_ended(*worker.job);
        return take_job(worker);
    }
    note_start(worker);
    const bool async = world_.scenario.options.shape == Shape::Async;
    world_.timeline.after(async ? world_.random.up_to(5us) : call_time(),
                          [this, &worker] { end_call(worker); });
}

void Workers::note_start(Worker& worker) {
    const core::Options& options = world_.scenario.options;
    const auto records = worker.call->records;
    world_.require(records.size() <= options.batch.limit.records, "a batch keeps to its limit");
    const auto batch = static_cast<std::uint64_t>(world_.journal.stamp());
    worker.attempts.clear();
    for (const penstock_record* record : records) {
        member_.check_start(*record);
        world_.trace("member {} starts {}@{}", member_.id(), record->partition, record->offset);
        const Entry& entry = world_.entry_of(*record);
        world_.require(record->value.size == entry.size, "a handler sees the record's own value");

        std::optional<Journal::Attempt> after;
        const std::uint64_t lane = entry.lane(options.ordering);
        for (auto i = worker.attempts.size(); lane != 0 && !after && i-- > 0;) {
            if (records[i]->partition != record->partition) continue;
            if (world_.entry_of(*records[i]).lane(options.ordering) != lane) continue;
            world_.require(records[i]->offset < record->offset, "a batch has a key in order");
            after = worker.attempts[i];
        }
        worker.attempts.push_back(world_.journal.begin(
            record->partition, {.offset = entry.serial, .consumer = member_.id(), .batch = batch},
            after));
    }
}

void Workers::end_call(Worker& worker) {
    if (!member_.alive()) return;
    const Shape shape = world_.scenario.options.shape;
    worker.job->end_call(shape == Shape::Async ? end_async(worker) : end_batch(worker),
                         world_.timeline);
    begin_call(worker);
}

/// A single record is a batch of one. A handler may name the bad records, or fail them all.
Verdict Workers::end_batch(Worker& worker) {
    core::Call& call = *worker.call;
    const bool names_them = world_.random.percent(50);
    Verdict whole = Verdict::Done;
    for (std::size_t i = 0; i < call.records.size() && whole == Verdict::Done; ++i) {
        Entry& entry = world_.entry_of(*call.records[i]);
        const Verdict verdict = judge(entry);
        if (verdict == Verdict::Done) continue;
        (names_them ? call.results[i].verdict : whole) = verdict;
        entry.blamed = entry.blamed || names_them || call.records.size() == 1;
    }
    for (std::size_t i = 0; i < call.records.size(); ++i) {
        const penstock_record& record = *call.records[i];
        core::Result& result = call.results[i];
        const bool done = whole == Verdict::Done && result.verdict == Verdict::None;
        world_.journal.end(worker.attempts[i], done, done ? emit(worker.attempts[i], result) : 0);
        world_.trace("member {} ends {}@{}: {}", member_.id(), record.partition, record.offset,
                     done ? "done" : "failed");
    }
    return whole;
}

Verdict Workers::end_async(Worker& worker) {
    if (world_.random.percent(world_.scenario.prompt_calls)) return end_batch(worker);

    const penstock_record* record = worker.call->records.front();
    const Journal::Attempt attempt = worker.attempts.front();
    const core::Ticket ticket = worker.call->ticket;
    world_.require(++pending_ <= world_.scenario.options.concurrency, "calls keep to concurrency");
    if (world_.random.percent(10)) {
        complete(*record, attempt, ticket);
    } else {
        world_.timeline.after(call_time(), [=, this] { complete(*record, attempt, ticket); });
    }
    return Verdict::Pending;
}

void Workers::complete(const penstock_record& record, Journal::Attempt attempt,
                       core::Ticket ticket) {
    if (!member_.alive()) return;
    --pending_;
    Entry& entry = world_.entry_of(record);
    core::Result result{judge(entry)};
    const bool done = result.verdict == Verdict::Done;
    entry.blamed = entry.blamed || !done;
    world_.journal.end(attempt, done, done ? emit(attempt, result) : 0);
    world_.trace("member {} completes {}@{}: {}", member_.id(), record.partition, record.offset,
                 done ? "done" : "failed");
    member_.engine().completed(ticket, std::move(result));
    if (!world_.trouble(3)) return;
    member_.after(call_time(),
                  [this, ticket] { member_.engine().completed(ticket, {Verdict::Done}); });
}

Verdict Workers::judge(Entry& entry) {
    if (world_.timeline.now() < world_.outage_ends) return Verdict::Unavailable;
    if (entry.stuck && world_.stuck) return Verdict::Retry;
    // With nowhere to put a bad record, someone mends the handler in the end.
    const bool mended = world_.healed && !world_.scenario.options.dead_letter;
    if (entry.failures_left == 0 || mended) return Verdict::Done;
    --entry.failures_left;
    return entry.failure;
}

/// Returns how many messages it added. Their timestamp says which attempt they come from.
int Workers::emit(Journal::Attempt attempt, core::Result& result) {
    if (!world_.random.percent(world_.scenario.emits)) return 0;
    const int messages = world_.random.between(1, 2);
    result.details().emitted.assign(
        messages, {.topic = "out", .timestamp = static_cast<std::int64_t>(attempt)});
    return messages;
}

Duration Workers::call_time() {
    const bool slow = world_.trouble(world_.scenario.slow_calls);
    return world_.random.up_to(slow ? 600ms : world_.scenario.call_time);
}

}  // namespace penstock::simulation

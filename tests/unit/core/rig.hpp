#pragma once

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "core/engine.hpp"
#include "unit/core/notation.hpp"

namespace penstock::core {

/// An engine, with the test as its port, its clock and its worker.
struct Rig final : Port, Completions, Clock {
    explicit Rig(const Options& options = {}) : engine{options, *this, *this, 1} {
        engine.set_time(time);
        assign(0);
    }

    /// The broker holds `start`.
    Partition& assign(int number, const Checkpoint& start = {}) {
        return *(partitions[number] = &engine.assign({"in", number}, start, start.offset));
    }

    /// Admits a record for each word, with that as its key.
    void feed(std::string_view keys, int number = 0) {
        Partition& partition = *partitions[number];
        for (const std::string_view key : absl::StrSplit(keys, ' ')) {
            engine.admit(partition, incoming(partition.tracker.next(), key));
        }
    }

    /// Admits records of that key until the window refuses, and returns how many.
    int fill(std::string_view key, int number = 0) {
        int count = 0;
        for (; engine.room(*partitions[number]) > 0; ++count) feed(key, number);
        return count;
    }

    /// Runs all that can run. Returns the offsets called, a batch as "1,2", with calls apart.
    std::string work() {
        std::vector<std::string> calls;
        for (engine.step(); !jobs.empty(); engine.step()) {
            Job& job = take(jobs);
            while (Call* call = job.next_call(*this)) {
                calls.push_back(absl::StrJoin(call->records, ",", [](auto* out, auto* record) {
                    absl::StrAppend(out, record->offset);
                }));
                job.end_call(handle(*call), *this);
            }
            engine.job_ended(job);
        }
        return absl::StrJoin(calls, " ");
    }

    /// Lets that much time pass, and then works.
    std::string work_after(Duration wait) {
        pass(wait);
        return work();
    }

    void pass(Duration wait) {
        engine.set_time(time += wait);
        engine.step();
    }

    /// Begins the next job's first call, and leaves it running.
    Job& begin() {
        engine.step();
        Job& job = take(jobs);
        invariant(job.next_call(*this) != nullptr, "the job has a call to make");
        return job;
    }

    /// Ends that call, which must be the job's last.
    void end(Job& job, Verdict verdict = Verdict::Done) {
        job.end_call(verdict, *this);
        invariant(job.next_call(*this) == nullptr, "the job has no more calls");
        engine.job_ended(job);
        engine.step();
    }

    /// Answers the oldest message.
    void deliver(Verdict verdict = Verdict::Done) {
        engine.delivered(take(causes), {verdict});
        engine.step();
    }

    /// Answers the commit in flight, and returns it.
    std::string answer(CommitAnswer::Kind kind = CommitAnswer::Kind::Accepted) {
        if (!engine.commit_in_flight()) return "none";
        std::string answered = committing;
        engine.commit_answered({kind});
        engine.step();
        return answered;
    }

    /// Waits 10 s for calls, and 5 s more for the commit.
    void release(int number = 0) {
        engine.release({&partitions[number], 1}, {time + 10s, time + 15s});
        engine.step();
    }

    Effect skip(std::int64_t offset, bool preview = false) {
        return engine
            .execute({Command::Kind::Skip, "in", 0, {Position::Kind::Offset, offset}, preview})
            .at(0);
    }

    template <typename T>
    static T& take(std::deque<T*>& queue) {
        T& first = *queue.at(0);
        queue.pop_front();
        return first;
    }

    std::string progress(int number = 0) { return show(partitions[number]->tracker.checkpoint()); }
    [[nodiscard]] auto count(Incident incident) const {
        return std::ranges::count(incidents, incident);
    }

    /// How calls on an offset end, and offsets whose calls emit a message. A failure fails the
    /// whole of a batch, unless the handler `names_failures`.
    std::map<std::int64_t, Verdict> fails;
    std::set<std::int64_t> emits;
    bool names_failures = false;

    Time time = dawn;
    std::map<int, Partition*> partitions;
    std::deque<Job*> jobs;
    std::vector<Message> messages;
    std::deque<Record*> causes;
    /// As "0@3 +5..7, 1@2".
    std::string committing;
    std::vector<std::int64_t> refetches;
    std::vector<Incident> incidents;
    Engine engine;

private:
    Verdict handle(Call& call) {
        Verdict whole = Verdict::Done;
        for (std::size_t i = 0; i < call.records.size(); ++i) {
            const std::int64_t offset = call.records[i]->offset;
            if (emits.contains(offset)) call.results[i].details().emitted.push_back({"out"});
            if (!fails.contains(offset)) continue;
            (names_failures ? call.results[i].verdict : whole) = fails[offset];
            call.reason = "it failed";
        }
        return whole;
    }

    [[nodiscard]] Time now() const override { return time; }
    void run(Job& job) override { jobs.push_back(&job); }
    void refetch(Partition& partition) override { refetches.push_back(partition.tracker.next()); }
    void report(Incident incident, const Record*) override { incidents.push_back(incident); }
    void complete(Ticket, Result) override {}

    void produce(const Message& message, Record& cause) override {
        messages.push_back(message);
        causes.push_back(&cause);
    }

    void commit(std::span<const Commit> commits) override {
        committing = absl::StrJoin(commits, ", ", [](std::string* out, const Commit& part) {
            absl::StrAppend(out, part.partition->id.partition, "@",
                            show(*decode_metadata(part.offset, part.metadata)));
        });
    }
};

/// Batches that do not linger.
inline Options batches(RetryOptions retry = {}) {
    return {.shape = Shape::Batch, .batch = {.linger = {}}, .retry = retry};
}

inline Options with_dead_letters(Options options = {}, std::size_t max_consecutive = 100) {
    options.dead_letter = {"dead", max_consecutive};
    return options;
}

}  // namespace penstock::core

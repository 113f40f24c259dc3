#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/committer.hpp"
#include "core/control.hpp"
#include "core/dispatcher.hpp"
#include "core/partition.hpp"
#include "core/port.hpp"
#include "core/scheduler.hpp"

namespace penstock::core {

/// The state machine of one consumer: records, results and assignments go in, and jobs, commits
/// and messages come out through a `Port`.
///
/// It has no threads, locks, clock or Kafka client, so that a seeded simulation can drive the code
/// that ships. Its owner calls `set_time`, then reports whatever has happened, then calls `step`.
/// It must outlive every job that it has handed out.
class Engine {
public:
    /// When to stop waiting for running calls, and then for the last commit.
    struct Deadlines {
        Time drain;
        Time commit;
    };

    /// How a handover ended. The partitions are no longer owned.
    struct Released {
        std::vector<Partition*> partitions;
        /// False if some call was still running at the drain's deadline.
        bool drained = true;
        /// False if the broker never confirmed the last commit.
        bool committed = true;
    };

    Engine(const Options& options, Port& port, Completions& completions, std::uint64_t seed);

    void set_time(Time now) { context_.now = now; }
    /// Starts what may start and commits what is due. Returns when to call it next at the latest.
    Time step();

    /// `committed` is the offset that the broker holds, if `start` is what it holds.
    Partition& assign(const TopicPartition& id, const Checkpoint& start,
                      std::optional<std::int64_t> committed);
    /// Begins to hand partitions over: starts no more of their records, waits for those that are
    /// running, and commits. Joins a handover that is under way.
    void release(std::span<Partition* const> partitions, Deadlines deadlines);
    /// The end of that, once.
    [[nodiscard]] std::optional<Released> take_released() { return std::exchange(released_, {}); }
    /// Gives partitions up at once, with no commit.
    void lose(std::vector<Partition*> partitions);

    /// How many records the partition may admit now. Ask only if it has some to offer.
    [[nodiscard]] std::size_t room(const Partition& partition);
    void admit(Partition& partition, const Incoming& incoming);
    /// The client has read to the end of the partition, which is at `offset`.
    void reach_end(Partition& partition, std::int64_t offset);
    /// Moves the partition to `offset`, and forgets all its unfinished and finished records.
    void seek(Partition& partition, std::int64_t offset);
    /// The log now begins at `offset`, past what has been read.
    void lose_to_retention(Partition& partition, std::int64_t offset);
    /// What the log held from `offset` on is gone, and new records will have those offsets.
    void truncate(Partition& partition, std::int64_t offset);

    void job_ended(Job& job) { dispatcher_.job_ended(job); }
    void completed(Ticket ticket, Result result) {
        dispatcher_.completed(ticket, std::move(result));
    }
    /// `Done` if the broker acknowledged the message; else how the record that emitted it failed.
    void delivered(Record& cause, Result result) { scheduler_.delivered(cause, std::move(result)); }
    void commit_answered(const CommitAnswer& answer);

    /// Carries out any command but `Seek`, whose position only the broker can resolve.
    std::vector<Effect> execute(const Command& command);

    [[nodiscard]] const std::vector<Partition*>& owned() const { return owned_; }
    [[nodiscard]] Partition* find_owned(const TopicPartition& id);
    [[nodiscard]] bool commit_in_flight() const { return committer_.in_flight(); }
    [[nodiscard]] std::size_t spare_jobs() const { return dispatcher_.spare_jobs(); }
    [[nodiscard]] bool worker_free() const { return dispatcher_.worker_free(); }
    /// Whether a worker is free, with nothing for it to do.
    [[nodiscard]] bool starved() const;
    /// Whether anything but the next timed commit waits for a job to succeed. Ask after `step`.
    [[nodiscard]] bool awaits_jobs() const;
    [[nodiscard]] Totals& totals() { return context_.totals; }
    [[nodiscard]] Snapshot snapshot() const;

private:
    struct Handover {
        Released result;
        Deadlines deadlines;
        /// Its partitions' records have been given up, so what is to be committed is final.
        bool frozen = false;
        bool fenced = false;
    };

    Time step_handover();
    void disown(std::span<Partition* const> partitions);
    void divide_window();
    void review_loans();
    void recall_loan(Partition& partition);
    void set_paused(Partition& partition, bool paused);
    Effect skip(Partition& partition, const Command& command);
    [[nodiscard]] PartitionSnapshot snapshot(const Partition& partition) const;

    Context context_;
    std::map<TopicPartition, Partition> partitions_;
    std::vector<Partition*> owned_;
    Window window_;
    FailurePolicy failures_;
    Scheduler scheduler_;
    Dispatcher dispatcher_;
    Committer committer_;
    std::optional<Handover> handover_;
    std::optional<Released> released_;
    /// Pauses and resumes, oldest first. The last that covers a partition holds for it.
    std::vector<Command> pauses_;
    bool window_divided_ = false;
    /// A partition within its equal part has been refused room since the last review.
    bool crowded_ = false;
    /// Some partition has been refused room since the last step, and in the step before.
    bool refused_ = false;
    std::optional<Time> refusing_since_;
    Time next_review_;
};

}  // namespace penstock::core

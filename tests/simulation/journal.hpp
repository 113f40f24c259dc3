#pragma once

#include <optional>
#include <vector>

#include "support/checker/history.hpp"

namespace penstock::simulation {

/// Collects what the members did, as a history for the checker. Its instants count events, since
/// many share one virtual time.
class Journal {
public:
    /// One try at finishing a record: a call, a dead letter or a skip.
    using Attempt = std::size_t;

    explicit Journal(std::size_t partitions) : history_{.partitions{partitions}} {}

    checker::Instant stamp() { return ++instant_; }

    /// `after` is the attempt on the lane's previous record, if that is in the same batch.
    Attempt begin(std::size_t partition, checker::Call call, std::optional<Attempt> after = {}) {
        call.start = stamp();
        attempts_.push_back({partition, call, after});
        return attempts_.size() - 1;
    }

    /// A success counts only once its `messages` are acknowledged.
    void end(Attempt attempt, bool done, int messages = 0) {
        Note& note = attempts_[attempt];
        note.call.end = note.finished_at = stamp();
        note.call.done = done;
        note.unacknowledged = messages;
    }

    void acknowledge(Attempt attempt) {
        --attempts_[attempt].unacknowledged;
        attempts_[attempt].finished_at = stamp();
    }

    void commit(std::size_t partition, checker::Commit commit) {
        commit.at = stamp();
        history_.partitions[partition].commits.push_back(std::move(commit));
    }

    void lose(checker::ConsumerId consumer, checker::Instant since) {
        history_.interruptions.push_back(
            {checker::Interruption::Kind::Loss, consumer, stamp(), since});
    }

    void crash(checker::ConsumerId consumer) {
        history_.interruptions.push_back({checker::Interruption::Kind::Crash, consumer, stamp()});
    }

    /// The consumer's process is gone, and its calls with it.
    void exit(checker::ConsumerId consumer) {
        for (Note& note : attempts_) {
            if (note.call.consumer == consumer) note.call.end = std::min(note.call.end, instant_);
        }
    }

    checker::History close() {
        for (Note& note : attempts_) {
            checker::Call& call = note.call;
            const checker::Call* previous = note.after ? &attempts_[*note.after].call : nullptr;
            call.done = call.done && note.unacknowledged == 0 && (!previous || previous->done);
            if (call.done) call.end = std::max(note.finished_at, previous ? previous->end : 0);
            history_.partitions[note.partition].calls.push_back(call);
        }
        return std::move(history_);
    }

private:
    struct Note {
        std::size_t partition;
        checker::Call call;
        std::optional<Attempt> after;
        int unacknowledged = 0;
        checker::Instant finished_at = 0;
    };

    checker::History history_;
    std::vector<Note> attempts_;
    checker::Instant instant_ = 0;
};

}  // namespace penstock::simulation

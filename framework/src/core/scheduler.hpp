#pragma once

#include <cstdint>
#include <map>

#include "core/failure_policy.hpp"
#include "core/lanes.hpp"
#include "core/partition.hpp"
#include "core/port.hpp"
#include "core/ready_queue.hpp"

namespace penstock::core {

/// Moves each record through its stages, from admission until it is finished or abandoned.
///
/// Invariant: a verdict is acted on only when its record leads its lane and nothing outside still
/// uses it. So a key's records finish in order, and a failure voids what followed it. Owned by
/// the polling thread.
class Scheduler {
public:
    Scheduler(Context& context, Window& window, FailurePolicy& failures)
        : context_{context},
          window_{window},
          failures_{failures},
          lanes_{context.options.ordering} {}

    void admit(Partition& partition, const Incoming& incoming);

    /// The records that may start. Whoever takes one sets it `Running`, and later `land`s it.
    [[nodiscard]] ReadyQueue& ready() { return ready_; }
    [[nodiscard]] const ReadyQueue& ready() const { return ready_; }
    /// Takes back a running record, with its result; `Verdict::None` if it never ran.
    void land(Record& record, Result result);
    /// A hint that the record will land soon.
    void expect(const Record& record) { lanes_.prefetch(record.lane); }
    void delivered(Record& record, Result result);
    /// Bytes that the producer holds for us.
    [[nodiscard]] std::size_t unanswered_bytes() const { return unanswered_bytes_; }

    /// Ends the backoffs that are due.
    void expire();
    [[nodiscard]] Time next_expiry() const {
        return timers_.empty() ? never : timers_.begin()->first;
    }
    /// Ends the backoffs of a partition early, and returns how many.
    std::size_t hasten(const Partition& partition);
    /// Call when `partition.open()` has changed.
    void regate(Partition& partition);
    /// Makes a dead letter of a record that is not in use, or drops it if there is no such topic.
    void condemn(Record& record);
    /// Gives up the records from `offset` on, to be read again. Those that are in use keep their
    /// lanes and their room in the window until they land.
    void abandon(Partition& partition, std::int64_t offset);

private:
    void settle(Record& record);
    void advance(Record* leader);
    Record* resolve(Record& leader);
    Record* make_ready(Record& leader);
    Record* finish(Record& leader, std::uint64_t TopicTotals::* outcome);
    Record* release(Record& leader);
    void fail(Record& leader);
    void send(const Message& message, Record& cause);
    void send_dead_letter(Record& leader);
    void letter_answered(Record& leader, const Result& result);
    template <typename Predicate>
    std::size_t hasten_if(Predicate chosen);

    Context& context_;
    Window& window_;
    FailurePolicy& failures_;
    Lanes lanes_;
    ReadyQueue ready_;
    /// Records waiting for their next attempt, or to send their dead letter again.
    std::multimap<Time, Record*> timers_;
    std::uint64_t turns_ = 0;
    std::size_t unanswered_bytes_ = 0;
};

}  // namespace penstock::core

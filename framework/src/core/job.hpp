#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "core/call.hpp"
#include "core/histogram.hpp"
#include "core/options.hpp"
#include "core/record.hpp"

namespace penstock::core {

/// A worker's clock.
class Clock {
public:
    [[nodiscard]] virtual Time now() const = 0;

protected:
    ~Clock() = default;
};

/// The unit of hand-over to a worker: some records, and the calls to make on them.
///
/// The worker claims each record before it calls on it, and that claim publishes the results
/// before it. So the polling thread can collect results while the job runs, and can `close` it to
/// take back what has not started. The cursor is all that both threads write.
class Job {
public:
    /// How to make the calls.
    struct Plan {
        Shape shape = Shape::Single;
        Duration timeout{};
        /// If false, calls are so cheap that a clock would slow them, and are timed together.
        bool time_each_call = true;
        /// A batch that fails as a whole with one of these is halved, as a rejected one always is.
        bool halve_on_retry = false;
        bool halve_on_unavailable = false;
        Completions* completions = nullptr;
        Ticket first_ticket = 0;
    };

    /// For the worker: every call of the job, from first to last.
    void run(Handler& handler, const Clock& clock);

    /// For a worker that takes the calls one at a time: null after the last.
    [[nodiscard]] Call* next_call(const Clock& clock);
    void end_call(Verdict verdict, const Clock& clock);

    /// For the polling thread, before the job is handed over.
    void clear();
    void add(Record& record) { records_.push_back(&record); }
    void sort_by_offset();
    void seal(const Plan& plan);

    [[nodiscard]] std::size_t size() const { return records_.size(); }
    [[nodiscard]] Record& record(std::size_t index) const { return *records_[index]; }
    [[nodiscard]] const Plan& plan() const { return plan_; }

    /// For the polling thread, at any time. How many records the worker has claimed: it is done
    /// with all of them but the last, or for a batch with none. Meaningless after `close`.
    [[nodiscard]] std::size_t claimed() const { return cursor_.load(std::memory_order_acquire); }
    /// Lets the worker claim no more, and returns how many it has.
    std::size_t close() { return cursor_.fetch_or(closed, std::memory_order_acq_rel); }
    /// When the present call began, or `never` if the job is still queued.
    [[nodiscard]] Time call_began() const { return call_began_.load(std::memory_order_relaxed); }

    /// For the polling thread, once the worker is done with that record.
    [[nodiscard]] Result& result(std::size_t index) { return results_[index]; }
    [[nodiscard]] Time began() const { return began_; }
    /// For the polling thread, once the job has ended.
    [[nodiscard]] const Histogram& durations() const { return durations_; }
    [[nodiscard]] Duration busy() const { return clock_read_ - began_; }
    [[nodiscard]] std::size_t calls() const { return calls_; }

private:
    static constexpr std::uint32_t closed = 1U << 31;

    /// The records of a batch from `begin` up to `end`.
    struct Part {
        std::size_t begin;
        std::size_t end;
    };

    bool claim(std::size_t count);
    Call* next_record();
    Call* next_part();
    void end_record(Verdict verdict);
    void end_part(Verdict verdict);
    void conclude(Result& result, Verdict verdict);
    void read_clock(const Clock& clock);

    Plan plan_;
    std::vector<Record*> records_;
    std::vector<Result> results_;
    std::atomic<std::uint32_t> cursor_ = 0;
    std::atomic<Time> call_began_ = never;

    // The rest is the worker's.
    Call call_;
    std::size_t next_ = 0;
    const penstock_record* current_ = nullptr;
    /// Lanes whose remaining records must not run, since an earlier one is not finished.
    std::vector<std::uint64_t> stopped_lanes_;
    /// For a batch: the parts still to call, last first, and what the present call has.
    std::vector<Part> parts_;
    std::vector<std::size_t> part_indexes_;
    std::vector<const penstock_record*> part_records_;
    std::vector<Result> part_results_;
    Time began_;
    Time clock_read_;
    std::size_t calls_ = 0;
    std::size_t timed_calls_ = 0;
    Histogram durations_;
};

}  // namespace penstock::core

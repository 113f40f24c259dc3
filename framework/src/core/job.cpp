#include "core/job.hpp"

#include <algorithm>

#include "core/partition.hpp"

namespace penstock::core {
namespace {

/// A record that emitted is not finished until the broker answers, and may yet fail.
bool finishes(const Result& result) {
    return result.verdict == Verdict::Done && (!result.report || result.report->emitted.empty());
}

}  // namespace

void Job::run(Handler& handler, const Clock& clock) {
    while (Call* call = next_call(clock)) end_call(handler.handle(*call), clock);
}

Call* Job::next_call(const Clock& clock) {
    if (began_ == never) {
        began_ = clock_read_ = clock.now();
        call_.deadline = began_ + plan_.timeout;
        call_began_.store(began_, std::memory_order_relaxed);
    }
    Call* call = plan_.shape == Shape::Batch ? next_part() : next_record();
    if (call == nullptr && calls_ > timed_calls_) read_clock(clock);
    return call;
}

void Job::end_call(Verdict verdict, const Clock& clock) {
    if (plan_.shape == Shape::Batch) {
        end_part(verdict);
    } else {
        end_record(verdict);
    }
    if (verdict != Verdict::Done) {
        call_.reason.clear();
        call_.retry_after = {};
    }
    ++calls_;
    if (plan_.time_each_call) read_clock(clock);
}

void Job::clear() {
    records_.clear();
    results_.clear();
    cursor_.store(0, std::memory_order_relaxed);
    call_began_.store(never, std::memory_order_relaxed);
    next_ = calls_ = timed_calls_ = 0;
    stopped_lanes_.clear();
    parts_.clear();
    began_ = never;
    durations_ = {};
}

void Job::sort_by_offset() {
    std::ranges::sort(records_, {}, [](const Record* record) {
        return std::pair{record->home->index, record->position};
    });
}

void Job::seal(const Plan& plan) {
    plan_ = plan;
    results_.resize(records_.size());
    call_.completions = plan.completions;
}

bool Job::claim(std::size_t count) {
    next_ += count;
    const auto step = static_cast<std::uint32_t>(count);
    return (cursor_.fetch_add(step, std::memory_order_acq_rel) & closed) == 0;
}

Call* Job::next_record() {
    while (next_ < records_.size() && claim(1)) {
        const std::size_t index = next_ - 1;
        if (index + 8 < records_.size()) records_[index + 8]->prefetch_view();
        // A lane's records are adjacent, so only the lane that stopped last can come up again.
        if (!stopped_lanes_.empty() && records_[index]->lane == stopped_lanes_.back()) continue;
        current_ = records_[index];
        call_.records = {&current_, 1};
        call_.results = {&results_[index], 1};
        call_.ticket = plan_.first_ticket + index;
        return &call_;
    }
    return nullptr;
}

void Job::end_record(Verdict verdict) {
    Result& result = call_.results.front();
    conclude(result, verdict);
    if (finishes(result)) return;
    if (const auto lane = records_[next_ - 1]->lane) stopped_lanes_.push_back(lane);
}

Call* Job::next_part() {
    if (next_ == 0 && claim(records_.size())) parts_.push_back({0, records_.size()});
    // A claimed batch always gets its first call, and the halves only while the job is open.
    for (; !parts_.empty() && (calls_ == 0 || (claimed() & closed) == 0); parts_.pop_back()) {
        part_indexes_.clear();
        part_records_.clear();
        for (std::size_t i = parts_.back().begin; i < parts_.back().end; ++i) {
            if (!stopped_lanes_.empty() &&
                std::ranges::count(stopped_lanes_, records_[i]->lane) > 0) {
                continue;
            }
            records_[i]->prefetch_view();
            part_indexes_.push_back(i);
            part_records_.push_back(records_[i]);
        }
        if (part_records_.empty()) continue;
        part_results_.clear();
        part_results_.resize(part_records_.size());
        call_.records = part_records_;
        call_.results = part_results_;
        return &call_;
    }
    return nullptr;
}

void Job::end_part(Verdict verdict) {
    const Part part = parts_.back();
    parts_.pop_back();
    const bool halve = verdict == Verdict::Reject ||
                       (verdict == Verdict::Retry && plan_.halve_on_retry) ||
                       (verdict == Verdict::Unavailable && plan_.halve_on_unavailable);
    if (halve && part_indexes_.size() > 1) {
        const std::size_t middle = part_indexes_[part_indexes_.size() / 2];
        parts_.insert(parts_.end(), {{middle, part.end}, {part.begin, middle}});
        return;
    }
    for (std::size_t i = 0; i < part_indexes_.size(); ++i) {
        const std::size_t index = part_indexes_[i];
        conclude(results_[index] = std::move(part_results_[i]), verdict);
        if (parts_.empty() || finishes(results_[index])) continue;
        if (const auto lane = records_[index]->lane) stopped_lanes_.push_back(lane);
    }
}

/// Gives the call's verdict to a record that has none of its own.
void Job::conclude(Result& result, Verdict verdict) {
    if (result.verdict != Verdict::None) return;
    result.verdict = verdict;
    if (verdict == Verdict::Done || verdict == Verdict::Pending) return;
    result.details().reason = call_.reason;
    result.details().retry_after = call_.retry_after;
}

void Job::read_clock(const Clock& clock) {
    const Time now = clock.now();
    const std::size_t calls = calls_ - timed_calls_;
    durations_.observe((now - clock_read_) / calls, calls);
    timed_calls_ = calls_;
    clock_read_ = now;
    call_.deadline = now + plan_.timeout;
    call_began_.store(now, std::memory_order_relaxed);
}

}  // namespace penstock::core

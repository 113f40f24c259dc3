#include "observe/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "observe/text.hpp"

namespace penstock::observe {
namespace {

using namespace std::chrono_literals;
using core::Stage;
using Verdict = std::optional<Finding>;

/// How long a partition may stand still before that needs explaining. Healthy ones wait for less
/// all the time: for a retry, a linger or a producer's transaction.
constexpr core::Duration patience = 2s;
/// How long a call, or a request to a broker, may take before it is the likely cause.
constexpr core::Duration slow = 5s;

template <typename... Facts>
Finding found(State state, fmt::format_string<Facts...> cause, Facts&&... facts) {
    return {state, fmt::format(cause, std::forward<Facts>(facts)...)};
}

Verdict broken(const core::Snapshot& consumer, core::Time now) {
    if (!consumer.fatal_error.empty()) {
        return found(State::ClientFailed, "the consumer gave up: {}",
                     excerpt(consumer.fatal_error));
    }
    if (consumer.stopping || now - consumer.taken_at < slow) return {};
    return found(State::PollerStalled, "the polling thread has been silent for {}",
                 spoken(now - consumer.taken_at));
}

Verdict commits_failing(const core::Snapshot& consumer, core::Time now) {
    if (!consumer.commit_error.empty()) {
        return found(State::CommitFailing, "commits are failing: {}",
                     excerpt(consumer.commit_error));
    }
    const auto wait = now - consumer.commit_sent_at.value_or(now);
    if (wait < slow) return {};
    return found(State::CommitFailing, "a commit has had no answer for {}", spoken(wait));
}

/// One member that joins or leaves causes a rebalance or two; a loop is many, and not yet over.
Verdict rebalance_loop(const core::Snapshot& consumer, core::Time now) {
    const auto& times = consumer.rebalances;
    const auto recent = std::ranges::count_if(times, [&](auto time) { return now - time < 5min; });
    if (recent < 6 || now - times.back() > 1min) return {};
    return found(State::RebalanceLoop, "the group keeps rebalancing: {} times in {}", recent,
                 spoken(now - *(times.end() - recent)));
}

Verdict cluster_trouble(const core::Snapshot& consumer, core::Time) {
    if (consumer.client_error.empty()) return {};
    return found(State::FetchFailing, "the client reports: {}", excerpt(consumer.client_error));
}

/// The questions to ask about one partition. Several may be answered yes at once, so they go from
/// the most particular cause to the most general, and the first yes is the finding.
struct Examination {
    const core::PartitionSnapshot& partition;
    const core::Snapshot& consumer;
    const core::Options& options;
    /// Over all of the pipeline's consumers, which share its concurrency.
    std::size_t calls_running;
    core::Time now;

    [[nodiscard]] Finding finding() const {
        using Self = Examination;
        for (const auto question :
             {&Self::halted, &Self::unacknowledged, &Self::failing, &Self::cut_off,
              &Self::slow_call, &Self::at_capacity, &Self::starved}) {
            if (auto verdict = (this->*question)()) return std::move(*verdict);
        }
        return {has_work() ? State::Flowing : State::CaughtUp};
    }

    /// One whose log end is unknown may well have, so is never called caught up.
    [[nodiscard]] bool has_work() const {
        return partition.blocker || partition.backlog > 0 || !partition.log_end;
    }

    /// For how long the commit has had a reason to move, and has not.
    [[nodiscard]] core::Duration still_for() const {
        const auto& blocker = partition.blocker;
        return now - std::max(partition.advanced_at, blocker ? blocker->admitted_at : core::Time{});
    }

    /// A worker is between calls now and then, so a snapshot seldom shows every one busy.
    [[nodiscard]] bool saturated() const {
        return consumer.ready_records > 0 && calls_running * 2 > options.concurrency;
    }

    /// Asks whether the blocker's call has run for longer than `limit`.
    [[nodiscard]] Verdict long_call(State state, core::Duration limit) const {
        const auto& record = *partition.blocker;
        // A record counts as running from when it is handed out, which may be before any call.
        const auto age = std::min(now - record.since, consumer.longest_call);
        if (record.stage != Stage::Running || age <= limit) return {};
        return found(state, "the call for offset {} has run for {}; timeout is {}", record.offset,
                     spoken(age), spoken(options.timeout));
    }

    [[nodiscard]] Verdict halted() const {
        if (auto verdict = broken(consumer, now)) return verdict;
        if (partition.paused) return Finding{State::Paused, "paused by an operator or the handler"};
        if (!partition.draining) return {};
        return Finding{State::Draining, "running calls are ending before it is given up"};
    }

    [[nodiscard]] Verdict unacknowledged() const {
        if (!partition.blocker) return {};
        const auto& record = *partition.blocker;
        if (!record.dead_letter_error.empty()) {
            return found(State::DeadLetterFailing, "the dead letter of offset {} was refused: {}",
                         record.offset, excerpt(record.dead_letter_error));
        }
        const auto wait = std::min(now - record.since, still_for());
        // As soon as the record itself would be blamed.
        if (record.stage == Stage::DeadLettering && wait >= patience) {
            return found(State::DeadLetterFailing,
                         "the dead letter of offset {} has had no answer for {}", record.offset,
                         spoken(now - record.since));
        }
        if (record.stage != Stage::Emitting || wait < slow) return {};
        return found(State::EmitFailing, "what offset {} emitted is not acknowledged",
                     record.offset);
    }

    [[nodiscard]] Verdict failing() const {
        if (!partition.blocker) return {};
        const auto& record = *partition.blocker;
        if (auto verdict = long_call(State::HungCall, options.timeout)) return verdict;
        if (record.unavailable && (consumer.probing || still_for() >= patience)) {
            return found(State::DependencyDown, "the handler's dependency is unavailable: {}",
                         excerpt(record.last_error));
        }
        if (record.failures > 0 && consumer.dead_letters_suspended) {
            return found(State::DeadLettersSuspended,
                         "dead_letter.max_consecutive was reached, so offset {} is held: {}",
                         record.offset, excerpt(record.last_error));
        }
        if (record.failures > 0 && still_for() >= patience) {
            return found(State::FailingRecord, "offset {} has failed {} time{}: {}", record.offset,
                         record.failures, record.failures == 1 ? "" : "s",
                         excerpt(record.last_error));
        }
        if (!consumer.probing) return {};
        return Finding{State::DependencyDown,
                       "the handler's dependency is unavailable, so only probes run"};
    }

    [[nodiscard]] Verdict cut_off() const {
        if (!partition.fetch_error.empty()) {
            return found(State::FetchFailing, "it cannot be read: {}",
                         excerpt(partition.fetch_error));
        }
        if (has_work() || partition.committed != partition.commit_point) {
            if (auto verdict = commits_failing(consumer, now)) return verdict;
        }
        return has_work() ? rebalance_loop(consumer, now) : std::nullopt;
    }

    [[nodiscard]] Verdict slow_call() const {
        if (!partition.blocker) return {};
        if (auto verdict = long_call(State::SlowCall, slow)) return verdict;
        if (still_for() < patience || !saturated() || consumer.longest_call <= options.timeout) {
            return {};
        }
        return found(State::HungCall, "no worker is free, and another call has run for {}",
                     spoken(consumer.longest_call));
    }

    [[nodiscard]] Verdict at_capacity() const {
        if (!partition.blocker) return {};
        const auto& record = *partition.blocker;
        if (consumer.rate_limited) {
            return found(State::RateLimited, "rate_limit allows {:g} records a second",
                         options.rate_limit.value_or(0));
        }
        if (!partition.share_full && now - record.admitted_at < patience) return {};
        if (saturated()) {
            return found(State::LowConcurrency,
                         "{} records are ready, and wait for a call to end; concurrency is {}",
                         consumer.ready_records, options.concurrency);
        }
        // A lane is hot if it has more than one worker's part of the window.
        if (record.waiting_behind > 1 &&
            (record.waiting_behind + 1) * options.concurrency >= partition.window.records) {
            return found(State::HotKey, "{} records of one {} wait their turn behind offset {}",
                         record.waiting_behind,
                         options.ordering == core::Ordering::Key ? "key" : "partition",
                         record.offset);
        }
        if (!partition.share_full) return {};
        return found(State::WindowFull, "its share of the window is full at {} records, {} bytes",
                     partition.window.records, partition.window.bytes);
    }

    [[nodiscard]] Verdict starved() const {
        if (partition.blocker || still_for() < patience) return {};
        if (!has_work()) {
            if (!partition.readable_end || partition.log_end <= partition.readable_end) return {};
            return found(State::OpenTransaction,
                         "a producer's open transaction hides offsets {} to {}",
                         *partition.readable_end, *partition.log_end - 1);
        }
        if (auto verdict = cluster_trouble(consumer, now)) return verdict;
        if (partition.share_full) {
            return Finding{State::WindowFull, "other partitions fill the window"};
        }
        return Finding{State::AwaitingFetch, partition.awaiting_fetch
                                                 ? "it waits for its turn to be fetched"
                                                 : "the broker has not yet answered a fetch"};
    }
};

}  // namespace

std::string PartitionDiagnosis::remedy() const {
    return fmt::format(fmt::runtime(info(finding.state).remedy),
                       fmt::arg("partition", facts->id.name()),
                       fmt::arg("offset", facts->blocker ? facts->blocker->offset : facts->next));
}

std::optional<std::int64_t> PartitionDiagnosis::lag() const {
    if (!facts->log_end) return {};
    // The log end is asked for on a timer, so reading may have passed it.
    const auto end = std::max(*facts->log_end, facts->next);
    return std::max<std::int64_t>(end - facts->committed.value_or(facts->commit_point), 0);
}

Diagnosis diagnose(Snapshots consumers, const core::Options& options, core::Time now) {
    std::erase(consumers, nullptr);
    // Of two consumers that both list a partition, the later snapshot is right.
    std::ranges::sort(consumers, std::greater{}, [](const auto& each) { return each->taken_at; });
    Diagnosis result{.now = now, .consumers = std::move(consumers)};

    const auto calls = result.sum([](const auto& each) { return each.calls_running; });
    const auto owned = result.sum([](const auto& each) { return each.partitions.size(); });
    for (const auto& consumer : result.consumers) {
        for (const auto check : {broken, commits_failing, rebalance_loop, cluster_trouble}) {
            if (auto verdict = check(*consumer, now)) result.troubles.push_back(*verdict);
        }
        for (const auto& partition : consumer->partitions) {
            const Examination examination{partition, *consumer, options, calls, now};
            auto finding = examination.finding();
            // A partition has one owner, so a worker with only one has nothing to hand over.
            const bool spreads = info(finding.state).scales_out && owned > 1;
            result.partitions.push_back(
                {&partition, std::move(finding), spreads, examination.still_for()});
        }
    }

    const auto id = [](const PartitionDiagnosis& each) -> const auto& { return each.facts->id; };
    std::ranges::stable_sort(result.partitions, {}, id);
    const auto repeats = std::ranges::unique(result.partitions, {}, id);
    result.partitions.erase(repeats.begin(), repeats.end());
    return result;
}

}  // namespace penstock::observe

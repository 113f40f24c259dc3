#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace penstock::observe {

/// What a partition is doing, or what keeps it from doing more.
enum class State {
    CaughtUp,
    Flowing,
    Draining,
    Paused,
    RateLimited,
    LowConcurrency,
    HotKey,
    WindowFull,
    SlowCall,
    AwaitingFetch,
    FailingRecord,
    HungCall,
    DependencyDown,
    DeadLetterFailing,
    DeadLettersSuspended,
    EmitFailing,
    CommitFailing,
    RebalanceLoop,
    OpenTransaction,
    FetchFailing,
    PollerStalled,
    ClientFailed,
};

enum class Severity {
    Fine,
    /// Held back, by choice or by capacity.
    Limited,
    /// Will not move until something changes.
    Stuck,
};

struct StateInfo {
    std::string_view name;
    Severity severity;
    /// Spreading this worker's partitions over more workers would speed this one up.
    bool scales_out;
    /// A format, which may use `{partition}` and `{offset}`.
    std::string_view remedy;
};

/// In the order of `State`.
inline constexpr auto states = std::to_array<StateInfo>({
    {"caught_up", Severity::Fine, false, ""},
    {"flowing", Severity::Fine, false, ""},
    {"draining", Severity::Limited, false, "Wait: it takes no longer than drain_timeout."},
    {"paused", Severity::Limited, false, "Run `penstock resume {partition}`."},
    {"rate_limited", Severity::Limited, true,
     "Raise rate_limit, if the dependency can take more. Each replica has a limit of its own."},
    {"low_concurrency", Severity::Limited, true, "Raise concurrency, or make calls quicker."},
    {"hot_key", Severity::Limited, false,
     "More concurrency will not help. Use a batch handler, finer keys, or a looser ordering."},
    {"window_full", Severity::Limited, true, "Raise window.records or window.bytes."},
    {"slow_call", Severity::Limited, false, "Look at what the handler is waiting for."},
    {"awaiting_fetch", Severity::Limited, false,
     "If this lasts, check the partition's leader and the network to it."},
    {"failing_record", Severity::Stuck, false,
     "Mend the cause and run `penstock retry {partition}`, or give the record up with "
     "`penstock skip {partition}@{offset}`."},
    {"hung_call", Severity::Stuck, false,
     "Restart the worker, and make the handler honour its deadline. If the record always hangs, "
     "start with --paused and skip it."},
    {"dependency_down", Severity::Stuck, false,
     "Restore the dependency. Work resumes by itself, and nothing is dropped."},
    {"dead_letter_failing", Severity::Stuck, false,
     "Check that the dead-letter topic exists, may be written, and takes records this large."},
    {"dead_letters_suspended", Severity::Stuck, false,
     "Suspect the handler, not the records. Roll it back, or run `penstock retry` to go on."},
    {"emit_failing", Severity::Stuck, false,
     "Check that the topic emitted to exists, may be written, and has its replicas."},
    {"commit_failing", Severity::Stuck, false,
     "Check the group's coordinator, and this client's right to the group."},
    {"rebalance_loop", Severity::Stuck, false,
     "Find the member that keeps leaving: look for restarts, and at session.timeout.ms."},
    {"open_transaction", Severity::Stuck, false,
     "Have its producer commit or abort. `kafka-transactions.sh find-hanging` finds a lost one."},
    {"fetch_failing", Severity::Stuck, false,
     "Check the brokers, the network, and this client's right to the topic."},
    {"poller_stalled", Severity::Stuck, false,
     "Look for a plugin hook that blocks, or a starved process. Restart the worker."},
    {"client_failed", Severity::Stuck, false, "Mend the cause, and restart the worker."},
});
static_assert(states.size() == static_cast<std::size_t>(State::ClientFailed) + 1);

constexpr const StateInfo& info(State state) { return states.at(static_cast<std::size_t>(state)); }

}  // namespace penstock::observe

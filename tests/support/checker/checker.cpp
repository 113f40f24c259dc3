#include "support/checker/checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

namespace penstock::checker {
namespace {

constexpr int reports_for_each_rule = 3;

/// A record of the ledger, with what became of it.
struct Fate : Record {
    /// Oldest first.
    std::span<const Call> calls;
    Instant dead_lettered = never;
    /// The first success, or the first dead letter.
    Instant finished = never;
    /// The first commit that covers it at all, and the first whose offset is past it.
    Instant covered = never;
    Instant passed = never;
};

bool same_batch(const Call& a, const Call& b) {
    return a.batch != 0 && a.batch == b.batch && a.consumer == b.consumer;
}

/// Applies every rule to one partition.
class Judge {
public:
    Judge(const PartitionHistory& partition, std::span<const Interruption> interruptions,
          const Allowances& allowances, std::vector<Violation>& violations)
        : partition_{partition},
          allowances_{allowances},
          violations_{violations},
          calls_{partition.calls},
          commits_{partition.commits} {
        for (const auto& event : interruptions) interruptions_[event.consumer].push_back(event);
        for (const auto& record : partition.ledger) fates_.push_back({record});
        std::ranges::sort(fates_, {}, &Fate::offset);
        std::ranges::stable_sort(calls_, {}, [](auto& c) { return std::pair{c.offset, c.start}; });
        std::ranges::stable_sort(commits_, {}, &Commit::at);
    }

    void run() {
        attach_calls();
        attach_dead_letters();
        attach_commits();
        check_commits();
        for (const auto& fate : fates_) {
            check_finished(fate);
            if (!allowances_.rewinds) check_repeats(fate);
        }
        check_lanes();
    }

private:
    template <typename... Args>
    void report(Rule rule, fmt::format_string<Args...> format, Args&&... args) {
        if (++reports_[rule] > reports_for_each_rule) return;
        const auto text = fmt::format(format, std::forward<Args>(args)...);
        violations_.push_back({rule, partition_.name + ": " + text});
    }

    [[nodiscard]] std::size_t first_from(std::int64_t offset) const {
        return std::ranges::lower_bound(fates_, offset, {}, &Fate::offset) - fates_.begin();
    }

    Fate* find(std::int64_t offset) {
        const auto index = first_from(offset);
        if (index < fates_.size() && fates_[index].offset == offset) return &fates_[index];
        report(Rule::Stranger, "offset {} was handled, but is not in the ledger", offset);
        return nullptr;
    }

    void attach_calls() {
        for (auto first = calls_.begin(), last = first; first != calls_.end(); first = last) {
            while (last != calls_.end() && last->offset == first->offset) ++last;
            Fate* fate = find(first->offset);
            if (!fate) continue;
            fate->calls = {first, last};
            for (const auto& call : fate->calls) {
                if (call.done) fate->finished = std::min(fate->finished, call.end);
            }
        }
    }

    void attach_dead_letters() {
        for (const auto& letter : partition_.dead_letters) {
            if (Fate* fate = find(letter.offset)) {
                fate->dead_lettered = std::min(fate->dead_lettered, letter.at + letter.uncertainty);
                fate->finished = std::min(fate->finished, letter.at);
            }
        }
    }

    void attach_commits() {
        // Successive commits repeat their ranges, so `uncovered` leads past what is already marked.
        std::vector<std::size_t> uncovered(fates_.size() + 1);
        std::iota(uncovered.begin(), uncovered.end(), 0);
        const auto next_uncovered = [&](std::size_t i) {
            while (uncovered[i] != i) i = uncovered[i] = uncovered[uncovered[i]];
            return i;
        };
        const auto cover = [&](std::size_t begin, std::size_t end, Instant at) {
            for (auto i = next_uncovered(begin); i < end; i = next_uncovered(i)) {
                fates_[i].covered = at;
                uncovered[i] = i + 1;
            }
        };
        std::size_t passed = 0;
        for (const auto& commit : commits_) {
            const auto base = first_from(commit.offset);
            while (passed < base) fates_[passed++].passed = commit.at;
            cover(0, base, commit.at);
            for (const auto& range : commit.finished) {
                cover(first_from(range.begin), first_from(range.end), commit.at);
            }
        }
    }

    void check_commits() {
        const auto end = partition_.log_end;
        std::int64_t last = 0;
        for (const auto& commit : commits_) {
            const auto reach = commit.finished.empty() ? commit.offset : commit.finished.back().end;
            if (reach > end) {
                report(Rule::UnsafeCommit, "a commit reaches {}, past the log end {}", reach, end);
            }
            if (commit.offset < last && !allowances_.rewinds) {
                report(Rule::BackwardCommit, "the commit went from {} to {}", last, commit.offset);
            }
            last = commit.offset;
        }
        if (last < end && !allowances_.unfinished) {
            report(Rule::Progress, "the last commit is {}, and the log end {}", last, end);
        }
    }

    void check_finished(const Fate& fate) {
        if (fate.optional) return;
        if (fate.finished == never && !allowances_.unfinished) {
            report(Rule::Loss, "offset {} was never finished", fate.offset);
        }
        if (fate.covered < fate.finished) {
            report(Rule::UnsafeCommit, "the commit at time {} covers offset {}, then unfinished",
                   fate.covered, fate.offset);
        }
    }

    /// The first interruption that may have kept a call from counting.
    [[nodiscard]] const Interruption* interruption_of(const Call& call) const {
        const auto found = interruptions_.find(call.consumer);
        if (found == interruptions_.end()) return nullptr;
        const Interruption* first = nullptr;
        for (const auto& event : found->second) {
            const bool applies = call.start <= event.at && call.end >= event.since;
            if (applies && (!first || event.at < first->at)) first = &event;
        }
        return first;
    }

    /// Whether another consumer may already have owned the partition during the call.
    [[nodiscard]] bool stale(const Call& call) const {
        const auto* event = interruption_of(call);
        return event && event->kind == Interruption::Kind::Loss;
    }

    [[nodiscard]] bool may_repeat(const Fate& fate, const Call& first, const Call& again) const {
        if (stale(again) && again.consumer != first.consumer) return true;
        if (allowances_.forgotten_ranges) return fate.passed >= again.start;
        const auto* event = interruption_of(first);
        if (!event || fate.covered < again.start) return false;
        return again.consumer != first.consumer || again.start >= event->at;
    }

    void check_repeats(const Fate& fate) {
        const Call* finisher = nullptr;
        for (const auto& call : fate.calls) {
            if (finisher && !may_repeat(fate, *finisher, call)) {
                report(Rule::Repeat, "offset {} was finished by consumer {}, and run again by {}",
                       fate.offset, finisher->consumer, call.consumer);
            }
            // The last call before a dead letter stands for it.
            const bool last =
                &call == &fate.calls.back() || (&call + 1)->start > fate.dead_lettered;
            const bool lettered = last && fate.dead_lettered != never && !finisher;
            if (call.done || lettered) finisher = &call;
        }
    }

    void check_lanes() {
        std::vector<const Fate*> ordered;
        for (const auto& fate : fates_) {
            if (fate.lane != 0) ordered.push_back(&fate);
        }
        std::ranges::stable_sort(ordered, {}, &Fate::lane);
        for (auto first = ordered.begin(), last = first; first != ordered.end(); first = last) {
            while (last != ordered.end() && (*last)->lane == (*first)->lane) ++last;
            check_order({first, last});
            check_overlap({first, last});
        }
    }

    void check_order(std::span<const Fate* const> lane) {
        const Fate* previous = nullptr;
        for (const Fate* fate : lane) {
            if (previous) {
                check_waited(*previous, *fate);
                check_replayed(*previous, *fate);
            }
            if (!fate->optional) previous = fate;
        }
    }

    void check_waited(const Fate& earlier, const Fate& later) {
        for (const auto& call : later.calls) {
            const auto together = [&](const Call& other) {
                return same_batch(other, call) && (other.done || !call.done);
            };
            if (earlier.finished > call.start && std::ranges::none_of(earlier.calls, together)) {
                report(Rule::Order, "offset {} started before offset {} of its key was finished",
                       later.offset, earlier.offset);
            }
        }
    }

    /// A replay that stops short leaves the key at an older value than it had reached.
    void check_replayed(const Fate& earlier, const Fate& later) {
        if (allowances_.unfinished || later.optional || later.calls.empty()) return;
        if (later.dead_lettered != never) return;
        for (const auto& call : earlier.calls) {
            if (call.done && !stale(call) && call.start > later.calls.back().start) {
                report(Rule::Order, "offset {} was replayed, but not offset {} of its key",
                       earlier.offset, later.offset);
            }
        }
    }

    void check_overlap(std::span<const Fate* const> lane) {
        std::vector<const Call*> calls, running;
        for (const Fate* fate : lane) {
            for (const auto& call : fate->calls) calls.push_back(&call);
        }
        std::ranges::stable_sort(calls, {}, [](auto* c) { return std::pair{c->start, c->end}; });
        for (const Call* call : calls) {
            std::erase_if(running, [&](auto* other) { return ended(*other) <= call->start; });
            const auto together = [&](const Call* other) { return same_batch(*other, *call); };
            if (std::ranges::any_of(running, together)) continue;
            for (const Call* other : running) {
                if (other->consumer != call->consumer && (stale(*other) || stale(*call))) continue;
                report(Rule::Overlap, "offset {} started during the call on offset {} of its key",
                       call->offset, other->offset);
            }
            running.push_back(call);
        }
    }

    [[nodiscard]] Instant ended(const Call& call) const {
        const auto* event = call.end == never ? interruption_of(call) : nullptr;
        return event && event->kind == Interruption::Kind::Crash ? event->at : call.end;
    }

    const PartitionHistory& partition_;
    const Allowances& allowances_;
    std::vector<Violation>& violations_;
    std::vector<Call> calls_;
    std::vector<Commit> commits_;
    std::vector<Fate> fates_;
    std::map<ConsumerId, std::vector<Interruption>> interruptions_;
    std::map<Rule, int> reports_;
};

}  // namespace

std::vector<Violation> check(const History& history, const Allowances& allowances) {
    std::vector<Violation> violations;
    for (const auto& partition : history.partitions) {
        Judge{partition, history.interruptions, allowances, violations}.run();
    }
    return violations;
}

}  // namespace penstock::checker

#include "simulation/simulation.hpp"

#include <algorithm>
#include <deque>
#include <limits>

#include "simulation/member.hpp"
#include "support/checker/checker.hpp"

namespace penstock::simulation {
namespace {

/// Far longer than the slowest scenario needs.
constexpr Duration time_limit = 10min;

class Simulation {
public:
    Simulation(std::uint64_t seed, bool trace) : world_{seed, trace} {}

    Outcome run() {
        plan();
        while (world_.faults.empty() && !over() && world_.timeline.advance()) {
        }
        return judge();
    }

private:
    void plan() {
        const auto sometime = [this](Timeline::Action action) {
            world_.timeline.after(random_.up_to(scenario_.length), std::move(action));
        };
        produce(scenario_.records / 2);
        for (int i = 0; i < 10; ++i) sometime([this] { produce(scenario_.records / 20); });
        for (int i = 0; i < scenario_.members; ++i) join();
        for (const Upset kind : scenario_.upsets) sometime([this, kind] { upset(kind); });
        world_.timeline.after(scenario_.length, [this] { heal(); });
    }

    void produce(int records) {
        for (int i = 0; i < records; ++i) append(random_.below(world_.logs.size()));
    }

    void append(std::size_t partition) {
        using enum core::Verdict;
        Entry entry{
            .key = random_.percent(scenario_.null_keys) ? 0 : random_.between(1, scenario_.keys),
            .size = random_.percent(scenario_.large_records) ? 4000 : random_.below(100),
            .stuck = partition == 0 && random_.percent(scenario_.stuck_records)};
        if (random_.percent(scenario_.bad_records)) {
            entry.failure = random_.pick({Retry, Unavailable, Reject});
            const int most = entry.failure == Unavailable ? 6 : std::numeric_limits<int>::max();
            entry.failures_left = random_.pick({1, 2, most});
        }
        Log& log = world_.logs[partition];
        log.append(entry);
        if (random_.percent(scenario_.gaps)) log.leave_gap(random_.pick({1, 1, 100}));
        for (Member& member : members_) member.notify();
    }

    void join() {
        const auto id = static_cast<checker::ConsumerId>(members_.size());
        world_.trace("member {} joins", id);
        group_.join(members_.emplace_back(world_, group_, id));
    }

    Member& anyone() {
        std::vector<Member*> serving;
        for (Member& member : members_) {
            if (member.serving()) serving.push_back(&member);
        }
        if (!serving.empty()) return *serving[random_.below(serving.size())];
        join();
        return members_.back();
    }

    void upset(Upset kind) {
        const std::size_t partition = random_.below(world_.logs.size());
        switch (kind) {
            case Upset::Join:
                return join();
            case Upset::Stop:
                return anyone().stop();
            case Upset::Shuffle:
                return group_.rebalance();
            case Upset::Evict:
                return evict(anyone());
            case Upset::Crash:
                return anyone().crash();
            case Upset::Truncate:
            case Upset::Expire:
                return damage(partition, kind);
            case Upset::Outage:
                world_.outage_ends = world_.timeline.now() + random_.up_to(500ms);
                return;
            case Upset::Pause:
                return pause(anyone(), static_cast<std::int32_t>(partition));
            case Upset::Skip:
                return skip(partition);
            case Upset::Retry:
                return tell_all({.kind = core::Command::Kind::Retry});
        }
    }

    /// The member works on for a while, unaware.
    void evict(Member& member) {
        if (!group_.counts(member)) return;
        world_.trace("member {} is evicted", member.id());
        group_.leave(member);
        member.after(random_.up_to(100ms),
                     [&member] { member.tell([&member] { member.lose(); }); });
    }

    std::int64_t any_offset(const Log& log) {
        return log.start() + static_cast<std::int64_t>(random_.below(log.end() - log.start() + 1));
    }

    void damage(std::size_t partition, Upset kind) {
        Log& log = world_.logs[partition];
        const std::int64_t offset = any_offset(log);
        const bool cut = kind == Upset::Truncate;
        world_.trace("log {} now {} at offset {}", partition, cut ? "ends" : "starts", offset);
        cut ? log.truncate(offset) : log.expire(offset);
        // The same commit now means something else.
        if (log.committed()) world_.journal.commit(partition, log.commit(*log.committed()));
        for (int i = random_.pick({0, 3, 20}); i > 0; --i) append(partition);
        for (Member& member : members_) member.notify();
    }

    void pause(Member& member, std::int32_t partition) {
        core::Command command{.kind = core::Command::Kind::Pause};
        if (random_.percent(70)) command.partition = partition;
        member.execute(command);
        command.kind = core::Command::Kind::Resume;
        member.after(random_.up_to(500ms), [&member, command] { member.execute(command); });
    }

    void skip(std::size_t partition) {
        Log& log = world_.logs[partition];
        const auto entries = log.from(log.committed() ? log.committed()->offset : 0);
        if (entries.empty()) return;
        Entry& entry = log.find(entries[random_.below(1 + random_.below(entries.size()))].serial);
        entry.skipped = true;
        tell_all({.kind = core::Command::Kind::Skip,
                  .topic = "in",
                  .partition = static_cast<std::int32_t>(partition),
                  .position = {core::Position::Kind::Offset, entry.offset}});
    }

    void tell_all(const core::Command& command) {
        for (Member& member : members_) {
            if (member.serving()) member.execute(command);
        }
    }

    void heal() {
        world_.trace("the trouble is over");
        world_.healed = true;
        anyone();
        watch();
    }

    /// Stops the group once all is committed and at rest.
    void watch() {
        const std::span logs{world_.logs};
        if (std::ranges::all_of(logs.subspan(1), &Log::committed_to_end)) world_.stuck = false;
        const bool committed = std::ranges::all_of(logs, &Log::committed_to_end);
        const auto at_rest = [](const Member& member) {
            return !member.alive() || member.at_rest();
        };
        if (committed && std::ranges::all_of(members_, at_rest)) return stop_all();
        if (world_.timeline.now() > Timeline::origin + time_limit) {
            return world_.require(false, committed ? "the gauges return to zero"
                                                   : "every partition is worked to its end");
        }
        if (scenario_.options.dead_letter) release_dead_letters();
        world_.timeline.after(200ms, [this] { watch(); });
    }

    /// Where only bad records are left, no success can lift the limit on consecutive letters.
    void release_dead_letters() {
        for (Member& member : members_) {
            if (!member.alive() || !member.holds_dead_letters()) continue;
            member.execute({.kind = core::Command::Kind::Retry});
        }
    }

    void stop_all() {
        stopped_ = true;
        for (Member& member : members_) {
            if (member.serving()) member.stop();
        }
    }

    [[nodiscard]] bool over() const {
        return stopped_ && std::ranges::none_of(members_, &Member::alive);
    }

    Outcome judge() {
        Outcome outcome{.scenario = describe(scenario_),
                        .faults = world_.faults,
                        .fingerprint = random_.next()};
        checker::History history = world_.journal.close();
        for (std::size_t i = 0; i < world_.logs.size(); ++i) {
            history.partitions[i].name = fmt::format("partition {}", i);
            world_.logs[i].describe(history.partitions[i], scenario_.options.ordering);
            outcome.calls += history.partitions[i].calls.size();
            // Commits pass what the log has dropped, while a member may still be working on it.
            for (checker::Call& call : history.partitions[i].calls) {
                call.done = call.done && !world_.logs[i].find(call.offset).gone;
            }
        }
        const checker::Allowances allowances{.unfinished = !stopped_,
                                             .forgotten_ranges = world_.refused_metadata};
        for (auto& violation : checker::check(history, allowances)) {
            outcome.faults.push_back(std::move(violation.text));
        }
        return outcome;
    }

    World world_;
    const Scenario& scenario_ = world_.scenario;
    Random& random_ = world_.random;
    Group group_{world_};
    /// The dead too, since events may still refer to them.
    std::deque<Member> members_;
    bool stopped_ = false;
};

}  // namespace

Outcome simulate(std::uint64_t seed, bool trace) { return Simulation{seed, trace}.run(); }

}  // namespace penstock::simulation

#include "simulation/member.hpp"

#include <algorithm>
#include <numeric>

namespace penstock::simulation {

Member::Member(World& world, Group& group, checker::ConsumerId id)
    : world_{world},
      group_{group},
      id_{id},
      readers_{world.logs.size()},
      engine_{world.scenario.options, *this, *this, world.random.next()},
      workers_{world, *this} {}

bool Member::at_rest() const {
    if (!workers_.idle()) return false;
    const core::Snapshot gauges = engine_.snapshot();
    return gauges.window == core::Load{} && gauges.calls_running == 0 &&
           gauges.ready_records == 0 && engine_.starved();
}

bool Member::holds_dead_letters() const { return engine_.snapshot().dead_letters_suspended; }

core::Engine& Member::engine() {
    engine_.set_time(world_.timeline.now());
    notify();
    return engine_;
}

void Member::tell(const Timeline::Action& news) {
    last_news_ = std::max(last_news_, world_.timeline.now() + world_.latency());
    after(last_news_ - world_.timeline.now(), news);
}

void Member::notify() {
    notified_ = true;
    wake(world_.timeline.now() + world_.random.up_to(100us));
}

void Member::assign(Grant grant) {
    if (stopping_) return;
    const auto& committed = world_.logs[grant.partition].committed();
    core::Checkpoint start;
    if (committed) {
        start = *core::decode_metadata(committed->offset, committed->metadata);
        start.leader_epoch = committed->leader_epoch;
    }
    world_.trace("member {} gets {} at offset {}", id_, grant.partition, start.offset);
    Reader& reader = readers_[grant.partition];
    reader = {
        .partition = &engine().assign({"in", static_cast<std::int32_t>(grant.partition)}, start,
                                      committed ? std::optional{start.offset} : std::nullopt),
        .grant = grant,
        .assigned_at = world_.journal.stamp(),
        .epoch = committed ? committed->epoch : 0,
        .paused = reader.paused};
    refetch(*reader.partition);
}

void Member::revoke(const std::vector<std::size_t>& partitions) {
    std::vector<core::Partition*> owned;
    for (const std::size_t index : partitions) {
        if (!readers_[index].owned()) continue;
        world_.trace("member {} drains {}", id_, index);
        readers_[index].revoked = true;
        owned.push_back(readers_[index].partition);
    }
    const Time drain = world_.timeline.now() + world_.scenario.drain_timeout;
    const Time commit = drain + world_.scenario.commit_timeout;
    handover_ends_ = std::min(handover_ends_, commit);
    engine().release(owned, {drain, commit});
}

void Member::lose() {
    world_.trace("member {} learns of its eviction", id_);
    was_evicted_ = true;
    note_loss(engine_.owned());
    engine().lose(engine_.owned());
    if (!stopping_) group_.join(*this);
}

void Member::stop() {
    world_.trace("member {} is told to stop", id_);
    stopping_ = true;
    std::vector<std::size_t> all(readers_.size());
    std::iota(all.begin(), all.end(), 0);
    revoke(all);
}

void Member::crash() {
    world_.trace("member {} crashes", id_);
    if (!group_.counts(*this)) note_loss(engine_.owned());
    world_.journal.crash(id_);
    exit();
    world_.timeline.after(world_.latency(), [this] { group_.leave(*this); });
}

void Member::execute(const core::Command& command) {
    using enum core::Command::Kind;
    for (std::int32_t i = 0; i < world_.scenario.partitions; ++i) {
        const bool gates = command.kind == Pause || command.kind == Resume;
        if (gates && command.covers({"in", i})) readers_[i].paused = command.kind == Pause;
    }
    if (command.kind == Skip) {
        Reader& reader = readers_[*command.partition];
        if (!reader.owned()) return;
        // Until it has noticed a truncation, the offset may mean another record to it.
        const Log& log = world_.logs[*command.partition];
        if (reader.epoch != log.epoch()) return;
        reader.partition->tenure->log_end = log.end();
    }
    for (const core::Effect& effect : engine().execute(command)) {
        world_.trace("member {}, partition {}: {}", id_, effect.partition.partition, effect.text);
    }
}

void Member::check_start(const penstock_record& record) {
    const Reader& reader = readers_[record.partition];
    world_.require(reader.owned() && !reader.revoked, "nothing starts after a revoke");
    world_.require(!reader.paused, "nothing starts while paused");
    world_.require(!core::abandoned(record), "a record that was given up does not start");
    world_.require(!committing_ || !world_.scenario.options.commit.sync,
                   "nothing starts during a synchronous commit");
}

void Member::wake(Time at) {
    if (at >= wake_at_) return;
    wake_at_ = at;
    world_.timeline.at(at, [this, at] {
        if (alive_ && wake_at_ == at) turn();
    });
}

void Member::turn() {
    const Time now = world_.timeline.now();
    engine_.set_time(now);
    wake_at_ = core::never;
    notified_ = false;
    read();
    Time next = now;
    for (int steps = 0; alive_ && (next <= now || read()); ++steps) {
        if (steps == 1000) return world_.require(false, "the engine lets time pass");
        next = engine_.step();
        if (const auto released = engine_.take_released()) handed_over(*released);
    }
    world_.require(next <= handover_ends_, "a handover ends by its deadline");
    wake(next);
    if (!world_.scenario.early_steps) return;
    world_.timeline.at(next - 1ns, [this, next] {
        if (alive_ && !notified_ && wake_at_ == next) step_early();
    });
}

bool Member::read() {
    bool any = false;
    const std::size_t first = world_.random.below(readers_.size());
    for (std::size_t i = 0; i < readers_.size(); ++i) {
        Reader& reader = readers_[(first + i) % readers_.size()];
        if (!reader.has_news(world_)) continue;
        if (const std::size_t room = engine_.room(*reader.partition)) {
            check_room(room);
            reader.read(world_, engine_, room);
            any = true;
        }
    }
    return any;
}

/// Counts the records themselves, since the window's own figures are under test.
void Member::check_room(std::size_t room) {
    core::Load held;
    for (const Reader& reader : readers_) {
        if (reader.partition == nullptr) continue;
        const core::Partition& partition = *reader.partition;
        for (const auto* list : {&partition.tracker.unfinished(), &partition.abandoned}) {
            for (const core::Record& record : *list) {
                held = {held.records + 1, held.bytes + record.key.size + record.value.size};
            }
        }
    }
    const core::Load limit = world_.scenario.options.window;
    world_.require(held.records + room <= limit.records && held.bytes < limit.bytes,
                   "the window keeps to its limits");
}

/// Nothing has happened since the last step, so whatever this one does was overdue.
void Member::step_early() {
    const std::size_t before = actions_;
    engine_.set_time(world_.timeline.now());
    const Time next = engine_.step();
    world_.trace("member {} steps early: {} actions, next step in {} ns", id_, actions_ - before,
                 (next - world_.timeline.now()).count());
    world_.require(actions_ == before && next >= wake_at_, "the engine asks to be woken in time");
}

void Member::handed_over(const core::Engine::Released& released) {
    world_.trace("member {} has handed over: drained {}, committed {}", id_, released.drained,
                 released.committed);
    handover_ends_ = core::never;
    const bool clean = released.drained && released.committed;
    const bool evicted = !group_.counts(*this);
    if (!clean || evicted) note_loss(released.partitions);
    world_.require(
        clean || evicted || !world_.scenario.patient || released.partitions.empty() || was_evicted_,
        "a handover with time enough is clean");
    if (stopping_) {
        exit();
        return group_.leave(*this);
    }
    for (const core::Partition* partition : released.partitions) {
        group_.give_back(readers_[partition->id.partition].grant);
    }
}

void Member::note_loss(std::span<core::Partition* const> partitions) {
    checker::Instant since = checker::never;
    for (const core::Partition* partition : partitions) {
        since = std::min(since, readers_[partition->id.partition].assigned_at);
    }
    if (!partitions.empty()) world_.journal.lose(id_, since);
}

void Member::exit() {
    alive_ = false;
    world_.journal.exit(id_);
}

}  // namespace penstock::simulation

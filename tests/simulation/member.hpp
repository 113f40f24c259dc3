#pragma once

#include <vector>

#include "core/engine.hpp"
#include "simulation/group.hpp"
#include "simulation/reader.hpp"
#include "simulation/workers.hpp"

namespace penstock::simulation {

/// One life of one consumer: the shipped engine, and a model of the polling thread around it.
///
/// The engine is stepped only after an event, or at the time that it asked for, so a wake-up that
/// it forgets is not made up for.
class Member final : core::Port, core::Completions {
public:
    Member(World& world, Group& group, checker::ConsumerId id);

    [[nodiscard]] checker::ConsumerId id() const { return id_; }
    [[nodiscard]] bool alive() const { return alive_; }
    [[nodiscard]] bool serving() const { return alive_ && !stopping_; }
    /// Whether it has nothing in hand, by its own gauges too.
    [[nodiscard]] bool at_rest() const;
    [[nodiscard]] bool holds_dead_letters() const;

    /// The engine, to report an event to. A step follows shortly.
    core::Engine& engine();
    /// Acts after a delay, if the member is still alive.
    template <typename Action>
    void after(Duration delay, const Action& action) {
        world_.timeline.after(delay, [this, action] {
            if (alive_) action();
        });
    }
    /// The same for news from the group, which keeps its order.
    void tell(const Timeline::Action& news);
    /// Some log has changed.
    void notify();

    void assign(Grant grant);
    void revoke(const std::vector<std::size_t>& partitions);
    /// It learns that the group has gone on without it, and joins again.
    void lose();
    void stop();
    void crash();
    void execute(const core::Command& command);

    /// Checks that a call on this record may start now.
    void check_start(const penstock_record& record);

private:
    void run(core::Job& job) override;
    void commit(std::span<const core::Commit> commits) override;
    void produce(const core::Message& message, core::Record& cause) override;
    void refetch(core::Partition& partition) override;
    void report(core::Incident incident, const core::Record* record) override;
    /// Unused: `Workers` hands completions to the engine itself.
    void complete(core::Ticket, core::Result) override {}

    void wake(Time at);
    void turn();
    bool read();
    void check_room(std::size_t room);
    void step_early();
    void handed_over(const core::Engine::Released& released);
    void note_loss(std::span<core::Partition* const> partitions);
    void exit();
    [[nodiscard]] bool skipped(const core::Record& record) const;

    World& world_;
    Group& group_;
    checker::ConsumerId id_;
    std::vector<Reader> readers_;
    core::Engine engine_;
    Workers workers_;
    bool alive_ = true;
    bool stopping_ = false;
    bool committing_ = false;
    bool was_evicted_ = false;
    /// Something has happened since the last step.
    bool notified_ = false;
    /// When the next step is, and when the handover under way must be over.
    Time wake_at_ = core::never;
    Time handover_ends_ = core::never;
    Time last_news_;
    /// How often the engine has used its port.
    std::size_t actions_ = 0;
};

}  // namespace penstock::simulation

#pragma once

#include <deque>
#include <vector>

#include "core/job.hpp"
#include "simulation/world.hpp"

namespace penstock::simulation {

class Member;

/// One member's worker pool and the handler on it. Calls take virtual time, so the engine meets
/// jobs at every point of their progress.
class Workers {
public:
    Workers(World& world, Member& member);

    void run(core::Job& job);
    [[nodiscard]] bool idle() const { return idle_.size() == workers_.size() && pending_ == 0; }

private:
    struct Worker {
        core::Job* job = nullptr;
        core::Call* call = nullptr;
        /// One for each record of the call.
        std::vector<Journal::Attempt> attempts;
    };

    void take_job(Worker& worker);
    void begin_call(Worker& worker);
    void note_start(Worker& worker);
    void end_call(Worker& worker);
    core::Verdict end_batch(Worker& worker);
    core::Verdict end_async(Worker& worker);
    core::Verdict judge(Entry& entry);
    void complete(const penstock_record& record, Journal::Attempt attempt, core::Ticket ticket);
    int emit(Journal::Attempt attempt, core::Result& result);
    Duration call_time();

    World& world_;
    Member& member_;
    std::vector<Worker> workers_;
    std::vector<Worker*> idle_;
    std::deque<core::Job*> queue_;
    /// Asynchronous calls that have yet to be completed.
    std::size_t pending_ = 0;
};

}  // namespace penstock::simulation

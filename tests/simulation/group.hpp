#pragma once

#include <vector>

#include "core/port.hpp"
#include "simulation/world.hpp"

namespace penstock::simulation {

class Member;

/// The right to own and commit one partition. Its number is never used again.
struct Grant {
    std::size_t partition = 0;
    std::uint64_t number = 0;
};

/// The model coordinator.
///
/// Invariant: a partition is granted only after its last owner has given it back, left or been
/// evicted, and only the present grant can commit it. Members hear of each change after a delay.
class Group {
public:
    /// One partition's part of a commit.
    struct Part {
        Grant grant;
        Log::Committed commit;
    };

    explicit Group(World& world) : world_{world}, seats_{world.logs.size()} {}

    void join(Member& member);
    void leave(const Member& member);
    [[nodiscard]] bool counts(const Member& member) const;
    /// Moves about half of the partitions.
    void rebalance();
    void give_back(Grant grant);

    core::CommitAnswer::Kind commit(const Member& member, const std::vector<Part>& parts);

private:
    struct Seat {
        Member* owner = nullptr;
        Member* target = nullptr;
        std::uint64_t grant = 0;
        bool revoked = false;
    };

    void grant_free_seats();

    World& world_;
    std::vector<Member*> members_;
    std::vector<Seat> seats_;
    std::uint64_t grants_ = 0;
};

}  // namespace penstock::simulation

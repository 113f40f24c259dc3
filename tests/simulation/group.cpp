#include "simulation/group.hpp"

#include <algorithm>

#include "simulation/member.hpp"

namespace penstock::simulation {

void Group::join(Member& member) {
    members_.push_back(&member);
    rebalance();
}

void Group::leave(const Member& member) {
    if (std::erase(members_, &member) == 0) return;
    for (Seat& seat : seats_) {
        if (seat.target == &member) seat.target = nullptr;
        if (seat.owner == &member) seat = {.target = seat.target};
    }
    rebalance();
}

bool Group::counts(const Member& member) const { return std::ranges::count(members_, &member) > 0; }

void Group::rebalance() {
    if (members_.empty()) return;
    for (Seat& seat : seats_) {
        if (seat.target != nullptr && world_.random.percent(50)) continue;
        seat.target = members_[world_.random.below(members_.size())];
    }
    for (Member* member : members_) {
        std::vector<std::size_t> revoked;
        for (std::size_t i = 0; i < seats_.size(); ++i) {
            Seat& seat = seats_[i];
            const bool moves = world_.scenario.eager || seat.target != member;
            if (seat.owner == member && moves && !std::exchange(seat.revoked, true)) {
                revoked.push_back(i);
            }
        }
        if (!revoked.empty()) member->tell([member, revoked] { member->revoke(revoked); });
    }
    grant_free_seats();
}

void Group::give_back(Grant grant) {
    Seat& seat = seats_[grant.partition];
    if (seat.grant != grant.number) return;
    seat = {.target = seat.target};
    grant_free_seats();
}

core::CommitAnswer::Kind Group::commit(const Member& member, const std::vector<Part>& parts) {
    using enum core::CommitAnswer::Kind;
    if (!counts(member)) return Fenced;
    // A failure may leave out any of the parts, or none if it is only the answer that is lost.
    const bool fails = world_.trouble(world_.scenario.failed_commits);
    auto answer = fails ? Unanswered : Accepted;
    for (const auto& [grant, commit] : parts) {
        if (seats_[grant.partition].grant != grant.number || (fails && world_.random.percent(50))) {
            answer = Failed;
        } else if (commit.metadata.size() > world_.scenario.metadata_limit) {
            answer = MetadataTooLarge;
            world_.refused_metadata = true;
        } else {
            auto claim = world_.logs[grant.partition].commit(commit);
            world_.trace("broker stores {}@{}", grant.partition, claim.offset);
            for (const auto& range : claim.finished) {
                world_.trace("  and {} up to {}", range.begin, range.end);
            }
            world_.journal.commit(grant.partition, std::move(claim));
        }
    }
    return answer;
}

void Group::grant_free_seats() {
    if (world_.scenario.eager && std::ranges::any_of(seats_, &Seat::revoked)) return;
    for (std::size_t i = 0; i < seats_.size(); ++i) {
        Seat& seat = seats_[i];
        if (seat.owner != nullptr || seat.target == nullptr) continue;
        Member* owner = seat.owner = seat.target;
        const Grant grant{i, seat.grant = ++grants_};
        owner->tell([owner, grant] { owner->assign(grant); });
    }
}

}  // namespace penstock::simulation

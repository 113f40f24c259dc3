#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "runtime/errand.hpp"
#include "runtime/reader.hpp"
#include "runtime/starts.hpp"
#include "runtime/survey.hpp"

namespace penstock::runtime {

/// Which partitions one consumer owns: takes them from its group, or from `assign`, and hands
/// them back.
///
/// Invariant: the group's revocation is answered only when the engine has drained and committed
/// those partitions, or given up trying. Nothing here blocks, so the rest of the window moves on
/// meanwhile. Owned by the polling thread.
class Membership {
public:
    Membership(const Station& station, Reader& reader, Survey& survey);

    void rebalance(kafka::Rebalance rebalance) { waiting_.push_back(std::move(rebalance)); }
    void step(core::Time now);
    /// Call it straight after each step of the engine, which may have ended a handover.
    void take_released();
    /// Looks for what the client sends no event for. Call it a few times a second.
    void keep_house(core::Time now);
    /// Takes no more partitions, and hands back all that it has.
    void leave(core::Engine::Deadlines deadlines);

    [[nodiscard]] bool rebalancing() const { return !waiting_.empty(); }
    [[nodiscard]] bool left() const;
    /// Whether the broker confirmed every last commit since `leave`.
    [[nodiscard]] bool left_cleanly() const { return clean_ && !releasing_; }
    [[nodiscard]] bool running() const { return lookup_.running() || hook_.running(); }
    void describe(core::Snapshot& snapshot) const;

private:
    void subscribe(core::Time now);
    void assign_standalone();
    void step_assignment(core::Time now);
    void take(const Starts& starts, core::Time now);
    void begin_revocation(core::Time now);
    void lose_all();
    void let_go(std::span<core::Partition* const> partitions, bool lost);
    void queue_hook(std::vector<core::TopicPartition> partitions, bool lost);
    void answer_revocation();
    void note_assignment(core::Time now);
    void note_rebalance(core::Time now);

    const Station& station_;
    Reader& reader_;
    Survey& survey_;
    bool subscribed_ = false;
    std::optional<core::Time> member_since_;
    bool joined_ = false;
    /// When to say that joining is taking long.
    core::Time wonder_at_ = core::never;
    /// The first is the one in hand.
    std::deque<kafka::Rebalance> waiting_;
    core::Time retry_at_;
    /// The first rebalance is a revocation, and the engine has been told.
    bool revoking_ = false;
    core::Time revoke_by_;
    /// The engine has a handover under way.
    bool releasing_ = false;
    bool leaving_ = false;
    bool clean_ = true;
    bool just_revoked_ = false;
    bool idle_ = false;
    std::vector<core::Time> rebalances_;
    Errand<absl::StatusOr<Starts>> lookup_;
    /// `on_revoked` and `on_lost` calls that are still to make, and the one that is being made.
    std::deque<std::function<std::optional<std::string>()>> hooks_;
    Errand<std::optional<std::string>> hook_;
};

}  // namespace penstock::runtime

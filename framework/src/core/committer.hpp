#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/partition.hpp"
#include "core/port.hpp"

namespace penstock::core {

/// Decides when to commit, and what.
///
/// Invariant: at most one commit is in flight, because a retried one could otherwise land after
/// its successor. A partition is sent again until the broker has accepted its latest state. Owned
/// by the polling thread.
class Committer {
public:
    explicit Committer(Context& context) : context_{context} {}

    /// Sends a commit of the partitions that have changed, if one is due. Returns when to call
    /// again.
    Time step(std::span<Partition* const> partitions);
    /// Makes one due now.
    void request() { due_at_ = Time::min(); }
    void answered(const CommitAnswer& answer);
    /// The partition's assignment is over or its log was cut, so nothing that was sent before,
    /// answered or not, can stand in for its next commit.
    void forget(Partition& partition);

    [[nodiscard]] bool in_flight() const { return sent_at_.has_value(); }
    /// Whether the broker is known to hold the partition's present state.
    [[nodiscard]] bool settled(const Partition& partition) const;
    void describe(Snapshot& snapshot) const;

private:
    [[nodiscard]] bool due() const;
    void compose(std::span<Partition* const> partitions);
    void include(Partition& partition);

    Context& context_;
    Time due_at_;
    /// After a failure, nothing is sent before this.
    Time hold_until_;
    std::uint32_t failures_ = 0;
    std::size_t metadata_limit_ = max_metadata_size;
    std::optional<Time> sent_at_;
    /// The parts of the commit in flight.
    std::vector<Commit> commits_;
    /// They went unanswered, and are to be sent again just as they are.
    bool repeat_ = false;
    std::string error_;
};

}  // namespace penstock::core

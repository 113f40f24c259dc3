#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <vector>

#include "core/time.hpp"

namespace penstock::core {

/// Caps how many partitions hold prefetch at once, and has those with a backlog take turns.
///
/// The client's limits apply to each partition, so with no cap memory would grow with their
/// number. A partition that has caught up holds no prefetch and needs no slot; one that waits for
/// a slot must be kept from fetching. Owned by the polling thread.
class PrefetchRota {
public:
    /// What a rotation asks of the client.
    struct Changes {
        std::vector<std::size_t> stop;
        std::vector<std::size_t> start;
    };

    explicit PrefetchRota(std::size_t slots) : slots_{slots} {}

    [[nodiscard]] bool contended() const { return !waiting_.empty(); }

    /// Enters a partition that has a backlog. False if it has to wait.
    bool join(std::size_t partition, Time now) {
        if (holders_.size() < slots_ && waiting_.empty()) {
            holders_.push_back({partition, now});
            return true;
        }
        waiting_.push_back(partition);
        return false;
    }

    void leave(std::size_t partition) {
        if (std::erase_if(holders_, [&](Holder h) { return h.partition == partition; }) == 0) {
            std::erase(waiting_, partition);
        }
    }

    /// Gives free slots to those that have waited longest, and frees the slots of those whose
    /// turn is over. Stopping a partition discards its prefetch, so turns are long, unless
    /// `wasted(partition)` says that it cannot use its slot while a worker has nothing to do.
    template <typename Predicate>
    Changes rotate(Time now, Predicate wasted) {
        Changes changes;
        std::erase_if(holders_, [&](Holder holder) {
            if (slots_ - holders_.size() + changes.stop.size() >= waiting_.size()) return false;
            const Duration held = now - holder.since;
            if (held < shortest_turn || (held < turn && !wasted(holder.partition))) return false;
            changes.stop.push_back(holder.partition);
            return true;
        });
        for (; holders_.size() < slots_ && !waiting_.empty(); waiting_.pop_front()) {
            holders_.push_back({waiting_.front(), now});
            changes.start.push_back(waiting_.front());
        }
        waiting_.insert(waiting_.end(), changes.stop.begin(), changes.stop.end());
        return changes;
    }

    static constexpr Duration shortest_turn = std::chrono::milliseconds{50};
    static constexpr Duration turn = std::chrono::seconds{2};

private:
    struct Holder {
        std::size_t partition;
        Time since;
    };

    std::size_t slots_;
    /// Oldest first.
    std::vector<Holder> holders_;
    std::deque<std::size_t> waiting_;
};

}  // namespace penstock::core

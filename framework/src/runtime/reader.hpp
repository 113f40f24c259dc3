#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/idle_rest.hpp"
#include "core/prefetch_budget.hpp"
#include "core/prefetch_rota.hpp"
#include "kafka/partition_queue.hpp"
#include "runtime/station.hpp"

namespace penstock::runtime {

/// Moves records from the client's partition queues into the engine, in rotation and as far as the
/// window has room, and keeps the client fetching from where the engine stands.
///
/// Invariant: after an error or a move, nothing more is read from a partition until the client has
/// been put back at its tracker's position. Owned by the polling thread.
class Reader {
public:
    /// A partition whose position is not in its log.
    struct Stray {
        core::TopicPartition id;
        kafka::FetchError error;
    };

    Reader(const Station& station, const core::PrefetchBudget& budget)
        : station_{station}, queued_{budget.queued}, rota_{budget.slots} {}

    /// Call before the client is assigned the partitions, and `close` as the engine gives them up.
    void open(std::span<core::Partition* const> partitions, core::Time now);
    void close(std::span<core::Partition* const> partitions);

    /// Reads a little, so that workers get it while it is in the cache. True if there is more.
    bool read(core::Time now);
    /// Repositions the client, and rotates prefetch. Returns when to call it next.
    core::Time tend(core::Time now, bool rebalancing);
    void refetch(const core::Partition& partition);

    /// Each stays here, and unread, until `refetch`.
    [[nodiscard]] std::vector<Stray> strays() const { return strays_; }
    /// Whether the last thing read from the partition was its end.
    [[nodiscard]] bool caught_up(const core::Partition& partition) const {
        return feed_of(partition).caught_up;
    }

private:
    /// The reading of one owned partition.
    struct Feed {
        Feed(const Station& station, core::Partition& owned)
            : partition{owned},
              arrived{station.doorbell},
              queue{station.consumer.client(), owned.id, arrived} {}

        core::Partition& partition;
        Flag arrived;
        kafka::PartitionQueue queue;
        /// Since when it has been in `offering_`.
        std::optional<core::Time> offering_since;
        bool caught_up = false;
        /// It holds a prefetch slot, or waits for one.
        bool in_rota = false;
        bool paused = false;
        /// Paused only because it had caught up: see `IdleRest`.
        bool resting = false;
        /// Not read until it has been repositioned, which is due then.
        std::optional<core::Time> refetch_at;
        unsigned failed_seeks = 0;
        /// For `--until-end`: nothing from here on is read.
        std::optional<std::int64_t> stop_at;
    };

    [[nodiscard]] Feed& feed_of(const core::Partition& partition) const {
        return *feeds_[partition.index];
    }
    [[nodiscard]] bool has_long_backlog(const core::Partition& partition) const;
    bool read(Feed& feed, std::size_t most, core::Time now);
    void flush(Feed& feed, core::Time now);
    void fail(Feed& feed, kafka::FetchError error, core::Time now);
    void withdraw(Feed& feed);
    void join_rota(Feed& feed, core::Time now);
    void leave_rota(Feed& feed);
    void set_paused(Feed& feed, bool paused);
    void apply_pauses();
    core::Time reposition(core::Time now, bool rebalancing);
    core::Time rotate(core::Time now);
    void rest_idle(core::Time now);

    const Station& station_;
    core::Load queued_;
    core::PrefetchRota rota_;
    core::IdleRest rest_;
    /// By partition index; null where it is not owned.
    std::vector<std::unique_ptr<Feed>> feeds_;
    /// The feeds whose queues may hold something, in the order in which they get their turn.
    std::deque<Feed*> offering_;
    std::vector<Stray> strays_;
    /// Feeds that the client has yet to be told to pause or resume.
    std::vector<Feed*> toggled_;
    core::Time reposition_at_ = core::never;
};

}  // namespace penstock::runtime

#include "runtime/reader.hpp"

#include <algorithm>

namespace penstock::runtime {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t records_per_pass = 1024;
/// A queue that is not read empty within this long is holding prefetch.
constexpr core::Duration passing_through = milliseconds{5};

}  // namespace

void Reader::open(std::span<core::Partition* const> partitions, core::Time now) {
    for (core::Partition* partition : partitions) {
        feeds_.resize(std::max(feeds_.size(), partition->index + 1));
        Feed& feed = *(feeds_[partition->index] = std::make_unique<Feed>(station_, *partition));
        if (station_.finish_line != nullptr) {
            feed.stop_at =
                station_.finish_line->enter(partition->id, *partition->tenure->readable_end);
        }
        feed.queue.discard();
        // A short backlog may well pass straight through, and joins later if it does not.
        if (has_long_backlog(*partition)) join_rota(feed, now);
        // It may still be paused from an earlier assignment.
        if (!feed.paused) toggled_.push_back(&feed);
        // The client checks for truncation at a seek, and not at an assignment.
        if (partition->tracker.next_leader_epoch() >= 0) refetch(*partition);
    }
    apply_pauses();
}

void Reader::close(std::span<core::Partition* const> partitions) {
    for (const core::Partition* partition : partitions) {
        Feed& feed = feed_of(*partition);
        withdraw(feed);
        leave_rota(feed);
        std::erase(toggled_, &feed);
        std::erase_if(strays_, [&](const Stray& stray) { return stray.id == partition->id; });
        feeds_[partition->index].reset();
        if (station_.finish_line != nullptr) station_.finish_line->leave(partition->id, now());
    }
}

bool Reader::read(core::Time now) {
    for (const auto& feed : feeds_) {
        if (!feed || !feed->arrived.take() || feed->offering_since) continue;
        if (feed->paused || feed->refetch_at) {
            flush(*feed, now);
        } else {
            feed->offering_since = now;
            offering_.push_back(feed.get());
        }
    }

    const std::size_t largest = std::min(kafka::PartitionQueue::largest_read,
                                         station_.settings.max_poll_records.value_or(SIZE_MAX));
    std::size_t budget = records_per_pass;
    bool more = false;
    // One that is refused keeps its place, so freed room goes to each partition in turn.
    std::size_t place = 0;
    for (std::size_t turns = offering_.size(); turns > 0 && place < offering_.size(); --turns) {
        Feed& feed = *offering_[place];
        const std::size_t most = std::min(largest, station_.engine.room(feed.partition));
        if (most == 0) {
            ++place;
            continue;
        }
        offering_.erase(offering_.begin() + static_cast<std::ptrdiff_t>(place));
        const auto since = std::exchange(feed.offering_since, std::nullopt);
        const std::int64_t from = feed.partition.tracker.next();
        const bool holds_more = read(feed, most, now);
        if (has_long_backlog(feed.partition)) rest_.read_backlog(now, !holds_more);
        if (holds_more) {
            feed.offering_since = since;
            offering_.push_back(&feed);
            more = more || station_.engine.room(feed.partition) > 0;
        }
        budget -= std::min<std::size_t>(budget, feed.partition.tracker.next() - from);
        if (budget == 0) return true;
    }
    return more;
}

/// Longer than its queue holds.
bool Reader::has_long_backlog(const core::Partition& partition) const {
    const std::size_t by_bytes = queued_.bytes / std::max<std::size_t>(partition.share.largest, 1);
    const auto fitting = static_cast<std::int64_t>(std::min(queued_.records, by_bytes));
    return partition.tracker.next() + fitting < partition.tenure->readable_end;
}

/// True if the queue may hold more.
bool Reader::read(Feed& feed, std::size_t most, core::Time now) {
    core::Partition& partition = feed.partition;
    const std::int64_t stop_at = feed.stop_at.value_or(INT64_MAX);
    const auto& intercept = station_.run.intercept;
    auto outcome = feed.queue.read(most, [&](core::Incoming& incoming) {
        if (incoming.position >= stop_at) {
            partition.tracker.pass(stop_at);
        } else if (intercept && !intercept(incoming.view)) {
            partition.tracker.pass(incoming.position + 1);
        } else {
            station_.engine.admit(partition, incoming);
        }
    });
    if (outcome.error) {
        fail(feed, *std::move(outcome.error), now);
        return false;
    }
    if (outcome.taken == 0) return false;

    partition.tenure->fetch_error.clear();
    feed.caught_up = outcome.end.has_value();
    if (outcome.end > stop_at) {
        partition.tracker.pass(stop_at);
    } else if (outcome.end) {
        station_.engine.reach_end(partition, *outcome.end);
        partition.tenure->readable_end = outcome.end;
    }
    if (partition.tracker.next() >= stop_at) {
        leave_rota(feed);
        set_paused(feed, true);
        return false;
    }
    if (outcome.taken == most && !feed.queue.empty()) return true;
    // A busy partition can keep up for hours without once reporting its end.
    if (feed.in_rota && (feed.caught_up || station_.consumer.high_watermark(partition.id) <=
                                               partition.tracker.next())) {
        leave_rota(feed);
        set_paused(feed, false);
    }
    return false;
}

/// A pause makes what is queued stale, but only reading frees it.
void Reader::flush(Feed& feed, core::Time now) {
    if (feed.refetch_at) return feed.queue.discard();
    // The client drops all that is stale, and gives us what must not be missed: an error.
    read(feed, 1, now);
}

void Reader::fail(Feed& feed, kafka::FetchError error, core::Time now) {
    const core::TopicPartition& id = feed.partition.id;
    feed.partition.tenure->fetch_error = error.text;
    feed.caught_up = false;
    leave_rota(feed);
    if (error.out_of_range) {
        feed.refetch_at = core::never;
        strays_.push_back({id, std::move(error)});
        return;
    }
    station_.log.complain(
        id.name(), fmt::format("cannot read {} at offset {}, and will try again: {}", id.name(),
                               feed.partition.tracker.next(), error.text));
    // Or it would fetch a damaged batch again, or those after it, as fast as it can.
    set_paused(feed, true);
    feed.refetch_at = now + std::chrono::seconds{1};
    reposition_at_ = std::min(reposition_at_, *feed.refetch_at);
}

void Reader::refetch(const core::Partition& partition) {
    Feed& feed = feed_of(partition);
    withdraw(feed);
    std::erase_if(strays_, [&](const Stray& stray) { return stray.id == partition.id; });
    feed.caught_up = false;
    feed.refetch_at = reposition_at_ = core::Time::min();
    station_.doorbell.ring();
}

core::Time Reader::tend(core::Time now, bool rebalancing) {
    if (reposition_at_ <= now) reposition_at_ = reposition(now, rebalancing);
    const core::Time rotate_at = rotate(now);
    rest_idle(now);
    apply_pauses();
    return std::min({reposition_at_, rotate_at, rest_.next()});
}

core::Time Reader::reposition(core::Time now, bool rebalancing) {
    const core::Time retry_at = now + milliseconds{50};
    // The client has every partition paused, and would take an assignment for our answer.
    if (rebalancing) return retry_at;

    std::vector<core::Partition*> due;
    core::Time next = core::never;
    bool stopped = false;
    for (core::Partition* partition : station_.engine.owned()) {
        const Feed& feed = feed_of(*partition);
        if (feed.refetch_at.value_or(core::never) > now) {
            next = std::min(next, feed.refetch_at.value_or(core::never));
        } else {
            due.push_back(partition);
            stopped = stopped || feed.failed_seeks >= 2;
        }
    }
    // A seek also fails for the moment that a new assignment takes to start.
    bool moved = station_.consumer.seek(due);
    if (!moved && stopped) {
        for (const core::Partition* partition : due) feed_of(*partition).queue.discard();
        const auto status = station_.consumer.restart(due, station_.engine.owned());
        if (!status.ok()) station_.log.complain("restart", status.message());
        moved = status.ok();
    }
    for (const core::Partition* partition : due) {
        Feed& feed = feed_of(*partition);
        feed.failed_seeks = moved ? 0 : feed.failed_seeks + 1;
        if (!moved) continue;
        feed.refetch_at.reset();
        feed.arrived.notify();
        if (!feed.in_rota) set_paused(feed, false);
    }
    return moved ? next : retry_at;
}

core::Time Reader::rotate(core::Time now) {
    core::Time next = core::never;
    // Joining can take a feed out of `offering_`, from its place on.
    for (std::size_t place = offering_.size(); place-- > 0;) {
        Feed& feed = *offering_[place];
        if (feed.in_rota) continue;
        if (*feed.offering_since + passing_through > now) {
            next = std::min(next, *feed.offering_since + passing_through);
        } else if (!feed.queue.empty()) {
            join_rota(feed, now);
        }
    }
    if (!rota_.contended()) return next;

    const bool starved = station_.engine.starved();
    const auto changes = rota_.rotate(now, [&](std::size_t index) {
        const Feed& feed = *feeds_[index];
        return starved && feed.offering_since && station_.engine.room(feed.partition) == 0;
    });
    for (const std::size_t index : changes.stop) set_paused(*feeds_[index], true);
    for (const std::size_t index : changes.start) set_paused(*feeds_[index], false);
    return std::min(next, now + core::PrefetchRota::shortest_turn);
}

void Reader::rest_idle(core::Time now) {
    using enum core::IdleRest::Step;
    const auto step = rest_.step(now, station_.engine.worker_free());
    if (step == None) return;
    for (const core::Partition* partition : station_.engine.owned()) {
        Feed& feed = feed_of(*partition);
        if (step == End && feed.resting) {
            // It rests again only after a fetch of its own has shown its end once more.
            feed.caught_up = false;
            set_paused(feed, false);
        } else if (step == Begin && feed.caught_up && !feed.paused && !feed.offering_since) {
            set_paused(feed, true);
            feed.resting = true;
        }
    }
}

void Reader::withdraw(Feed& feed) {
    if (std::exchange(feed.offering_since, std::nullopt)) std::erase(offering_, &feed);
}

void Reader::join_rota(Feed& feed, core::Time now) {
    feed.in_rota = true;
    feed.caught_up = false;
    if (!rota_.join(feed.partition.index, now)) set_paused(feed, true);
}

void Reader::leave_rota(Feed& feed) {
    if (std::exchange(feed.in_rota, false)) rota_.leave(feed.partition.index);
}

void Reader::set_paused(Feed& feed, bool paused) {
    feed.resting = false;
    if (std::exchange(feed.paused, paused) == paused) return;
    if (std::erase(toggled_, &feed) == 0) toggled_.push_back(&feed);
    feed.partition.tenure->awaiting_fetch = paused && feed.in_rota;
    if (paused) withdraw(feed);
    feed.arrived.notify();
}

/// In two calls for all of them, since each call waits for one of the client's threads.
void Reader::apply_pauses() {
    if (toggled_.empty()) return;
    std::vector<core::TopicPartition> paused;
    std::vector<core::TopicPartition> resumed;
    for (const Feed* feed : std::exchange(toggled_, {})) {
        (feed->paused ? paused : resumed).push_back(feed->partition.id);
    }
    station_.consumer.pause(paused);
    station_.consumer.resume(resumed);
    station_.consumer.nudge(resumed);
}

}  // namespace penstock::runtime

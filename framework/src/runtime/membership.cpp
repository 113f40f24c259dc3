#include "runtime/membership.hpp"

#include <algorithm>

namespace penstock::runtime {
namespace {

/// How long a revocation waits for its commit, beyond the drain.
constexpr core::Duration commit_allowance = std::chrono::seconds{10};
constexpr std::size_t rebalances_kept = 16;

std::vector<core::TopicPartition> ids_of(std::span<core::Partition* const> partitions) {
    std::vector<core::TopicPartition> ids;
    for (const core::Partition* partition : partitions) ids.push_back(partition->id);
    std::ranges::sort(ids);
    return ids;
}

}  // namespace

Membership::Membership(const Station& station, Reader& reader, Survey& survey)
    : station_{station},
      reader_{reader},
      survey_{survey},
      lookup_{station.doorbell},
      hook_{station.doorbell} {}

void Membership::step(core::Time now) {
    if (const auto failure = hook_.take(); failure && *failure) station_.log->warn("{}", **failure);
    if (!hook_.busy() && !hooks_.empty()) {
        hook_.start(std::move(hooks_.front()));
        hooks_.pop_front();
    }

    if (waiting_.empty() && !leaving_) {
        if (station_.settings.assign.empty()) return subscribe(now);
        assign_standalone();
    }
    if (waiting_.empty()) return;
    if (waiting_.front().assigns) {
        if (!leaving_) return step_assignment(now);
        // The plugin has heard of partitions that will now never be read.
        if (const auto starts = lookup_.take(); starts && starts->ok()) {
            queue_hook(waiting_.front().partitions, false);
        }
        return;
    }
    if (!revoking_) begin_revocation(now);
    if (!releasing_ && ((!hook_.busy() && hooks_.empty()) || revoke_by_ <= now))
        answer_revocation();
}

void Membership::keep_house(core::Time now) {
    if (releasing_ && station_.consumer.assignment_lost()) lose_all();
    if (joined_ || !subscribed_ || rebalancing()) return;

    // Under KIP-848, the client says nothing of a first assignment that is empty.
    if (!member_since_ && station_.consumer.member()) member_since_ = now;
    if (member_since_ && *member_since_ + std::chrono::seconds{2} <= now)
        return note_assignment(now);
    if (wonder_at_ > now) return;
    wonder_at_ = now + std::chrono::seconds{30};
    station_.log->warn(
        "no assignment yet. If the brokers and topics are there, the group is "
        "waiting for a member to rejoin, or for a dead one's session to time out");
}

void Membership::leave(core::Engine::Deadlines deadlines) {
    leaving_ = releasing_ = true;
    station_.engine.release(station_.engine.owned(), deadlines);
}

bool Membership::left() const {
    const bool hooks_due =
        hook_.busy() || !hooks_.empty() || (lookup_.busy() && station_.plugin.has_hooks());
    return leaving_ && !releasing_ && !hooks_due;
}

void Membership::describe(core::Snapshot& snapshot) const {
    snapshot.joined = joined_;
    snapshot.stopping = leaving_;
    snapshot.rebalances = rebalances_;
}

void Membership::subscribe(core::Time now) {
    const config::Pipeline& settings = station_.settings;
    // `latest` has to know which partitions were there before it may be given one that was not.
    const bool latest =
        settings.start_from && settings.start_from->kind == core::Position::Kind::End;
    if (subscribed_ || (latest && !survey_.at_start())) return;
    subscribed_ = true;
    wonder_at_ = now + std::chrono::seconds{10};
    const auto status = station_.consumer.subscribe(
        settings.pattern ? std::vector{"^(" + *settings.pattern + ")$"} : settings.topics);
    if (!status.ok()) station_.log.give_up(fmt::format("cannot subscribe: {}", status.message()));
}

/// Takes this consumer's part of what `assign` names, as it comes to exist.
void Membership::assign_standalone() {
    if (!survey_.take_news()) return;
    kafka::Rebalance additions{.assigns = true};
    std::size_t place = 0;
    for (const auto& [topic, listed] : station_.settings.assign) {
        const auto known = survey_.latest().find(topic);
        const std::int32_t count = known != survey_.latest().end() ? known->second.partitions : 0;
        for (std::size_t i = 0; i < (listed ? listed->size() : static_cast<std::size_t>(count));
             ++i) {
            const core::TopicPartition id{topic,
                                          listed ? (*listed)[i] : static_cast<std::int32_t>(i)};
            if ((place + i) % station_.settings.consumers != station_.index) continue;
            if (id.partition < count) {
                if (station_.engine.find_owned(id) == nullptr) additions.partitions.push_back(id);
            } else if (count > 0) {
                station_.log.complain(id.name(),
                                      fmt::format("{} does not exist, as the topic has {} "
                                                  "partition(s): correct `assign`",
                                                  id.name(), count));
            }
        }
        ++place;
    }
    std::ranges::sort(additions.partitions);
    if (!additions.partitions.empty() || (!joined_ && !survey_.latest().empty())) {
        waiting_.push_back(std::move(additions));
    }
}

void Membership::step_assignment(core::Time now) {
    const auto& partitions = waiting_.front().partitions;
    if (partitions.empty()) return take({}, now);
    if (const auto starts = lookup_.take()) {
        if (starts->ok()) return take(**starts, now);
        if (absl::IsFailedPrecondition(starts->status()))
            station_.log.give_up(starts->status().message());
        station_.log.complain("start",
                              fmt::format("cannot start {}: {}", runtime::describe(partitions),
                                          starts->status().message()));
        retry_at_ = now + std::chrono::milliseconds{500};
    }
    // A commit still in flight could be for these partitions, from the last time they were ours.
    if (lookup_.busy() || now < retry_at_ || station_.engine.commit_in_flight()) return;
    lookup_.start([this, partitions, at_start = survey_.at_start().value_or(kafka::Topics{})] {
        return find_starts(station_, partitions, at_start);
    });
}

void Membership::take(const Starts& starts, core::Time now) {
    const auto kept = ids_of(station_.engine.owned());
    survey_.assigned(starts.topics);
    std::vector<core::Partition*> partitions;
    for (const Start& start : starts.partitions) {
        auto& partition = station_.engine.assign(start.id, start.checkpoint, start.committed);
        partition.tenure->log_end = partition.tenure->readable_end = start.end;
        partitions.push_back(&partition);
    }
    reader_.open(partitions, now);
    if (const auto status = station_.consumer.assign(partitions); !status.ok()) {
        station_.log.give_up(fmt::format("the client refused an assignment: {}", status.message()));
    }
    station_.consumer.nudge(kept);

    if (!partitions.empty()) {
        ++station_.engine.totals().assignments;
        if (!just_revoked_) note_rebalance(now);
        station_.log->info("assigned {}", runtime::describe(waiting_.front().partitions));
    }
    just_revoked_ = false;
    note_assignment(now);
    waiting_.pop_front();
    station_.doorbell.ring();
}

void Membership::note_assignment(core::Time now) {
    const bool idle = station_.engine.owned().empty();
    if (!std::exchange(idle_, idle) && idle) {
        station_.log->info(
            "idle: assigned no partitions. Unless a rebalance under way brings some, "
            "there are more consumers than partitions");
    }
    if (!std::exchange(joined_, true) && station_.finish_line != nullptr) {
        station_.finish_line->joined(now);
    }
}

void Membership::begin_revocation(core::Time now) {
    revoking_ = just_revoked_ = true;
    note_rebalance(now);
    const core::Duration cap = station_.settings.max_poll_interval / 2;
    const core::Duration drain = std::min(station_.settings.drain_timeout, cap * 4 / 5);
    revoke_by_ = now + std::min(drain + commit_allowance, cap);
    if (station_.consumer.assignment_lost()) return lose_all();

    std::vector<core::Partition*> partitions;
    for (const auto& id : waiting_.front().partitions) {
        if (auto* partition = station_.engine.find_owned(id)) partitions.push_back(partition);
    }
    if (partitions.empty()) return;
    ++station_.engine.totals().revocations;
    releasing_ = true;
    station_.engine.release(partitions, {now + drain, revoke_by_});
    station_.doorbell.ring();
}

void Membership::lose_all() {
    const std::vector partitions = station_.engine.owned();
    if (partitions.empty()) return;
    ++station_.engine.totals().losses;
    station_.log->warn(
        "lost {}: the group gave up on this consumer, so what finished since the last "
        "commit will run again",
        runtime::describe(ids_of(partitions)));
    station_.engine.lose(partitions);
    let_go(partitions, true);
}

void Membership::take_released() {
    const auto released = station_.engine.take_released();
    if (!released) return;
    const core::Engine::Released& result = *released;
    releasing_ = false;
    station_.doorbell.ring();
    if (leaving_) clean_ = clean_ && result.committed;
    if (result.partitions.empty()) return;
    const auto names = runtime::describe(ids_of(result.partitions));
    if (!result.drained) {
        station_.log->warn(
            "calls on {} were still running when the drain timed out: their records "
            "will run again, and may overlap with them",
            names);
    }
    if (!result.committed) {
        station_.log->error(
            "the last commit of {} was not confirmed: what finished since the one "
            "before may run again",
            names);
    }
    station_.log->info("{} {}", leaving_ ? "released" : "revoked", names);
    let_go(result.partitions, false);
}

void Membership::let_go(std::span<core::Partition* const> partitions, bool lost) {
    reader_.close(partitions);
    queue_hook(ids_of(partitions), lost);
}

void Membership::queue_hook(std::vector<core::TopicPartition> partitions, bool lost) {
    station_.doorbell.ring();
    if (!station_.plugin.has_hooks()) return;
    hooks_.emplace_back([&plugin = station_.plugin, ids = std::move(partitions), lost] {
        auto failure = lost ? plugin.on_lost(ids) : plugin.on_revoked(ids);
        if (failure) failure->insert(0, lost ? "on_lost failed: " : "on_revoked failed: ");
        return failure;
    });
}

void Membership::answer_revocation() {
    if (const auto status = station_.consumer.unassign(waiting_.front().partitions); !status.ok()) {
        station_.log.give_up(fmt::format("the client refused a revocation: {}", status.message()));
    }
    revoking_ = false;
    waiting_.pop_front();
    station_.doorbell.ring();
}

void Membership::note_rebalance(core::Time now) {
    rebalances_.push_back(now);
    if (rebalances_.size() > rebalances_kept) rebalances_.erase(rebalances_.begin());
}

}  // namespace penstock::runtime

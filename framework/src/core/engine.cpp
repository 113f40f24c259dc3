#include "core/engine.hpp"

#include <algorithm>
#include <ranges>

namespace penstock::core {
namespace {

constexpr Duration review_interval = std::chrono::milliseconds{250};
/// A partition whose commit point has stood still this long will not repay a loan soon.
constexpr Duration stall = std::chrono::seconds{2};

bool has_records_in_use(const Partition* partition) {
    // A call from before a seek can overlap the next owner's like any other.
    for (const RecordList* list : {&partition->tracker.unfinished(), &partition->abandoned}) {
        for (const Record& record : *list) {
            if (record.in_use()) return true;
        }
    }
    return false;
}

/// Whether giving it up wastes no call, dead letter or operator's skip.
bool can_be_read_again(const Record& record) {
    return (record.stage <= Stage::Parked || record.stage == Stage::BackingOff) &&
           !record.condemned;
}

}  // namespace

Engine::Engine(const Options& options, Port& port, Completions& completions, std::uint64_t seed)
    : context_{options, port},
      window_{options.window},
      failures_{context_, seed},
      scheduler_{context_, window_, failures_},
      dispatcher_{context_, window_, scheduler_, failures_, completions},
      committer_{context_} {}

Time Engine::step() {
    if (refusing_since_) context_.totals.backpressure += context_.now - *refusing_since_;
    refusing_since_ = std::exchange(refused_, false) ? std::optional{context_.now} : std::nullopt;
    if (next_review_ <= context_.now) review_loans();

    Time wake_at = std::min(next_review_, dispatcher_.sweep());
    scheduler_.expire();
    wake_at = std::min(wake_at, step_handover());

    const bool was_committing = committer_.in_flight();
    wake_at = std::min(wake_at, committer_.step(owned_));
    // The committer may have found that a handover has nothing new to send.
    if (handover_) wake_at = std::min(wake_at, step_handover());

    if (!context_.options.commit.sync || !committer_.in_flight()) {
        wake_at = std::min(wake_at, dispatcher_.dispatch());
    } else if (!was_committing) {
        dispatcher_.recall();
    }
    // Last, since a recall collects results, and they can set a timer or bring one forward.
    return std::min(wake_at, scheduler_.next_expiry());
}

Partition& Engine::assign(const TopicPartition& id, const Checkpoint& start,
                          std::optional<std::int64_t> committed) {
    const auto [entry, is_new] = partitions_.try_emplace(id);
    Partition& partition = entry->second;
    invariant(!partition.tenure, "a partition is assigned only while it is not owned");
    if (is_new) {
        partition.id = id;
        partition.index = partitions_.size() - 1;
        partition.totals = &context_.totals.topics[id.topic];
    }
    partition.tracker.start(start);
    partition.tenure = {.committed = committed,
                        .seen_point = start.offset,
                        .advanced_at = context_.now,
                        .unstalled_at = context_.now};
    if (committed == start.offset) {
        partition.tenure->committed_revision = partition.tracker.revision();
    } else {
        // Or a restart under `start_from: latest` would skip what arrived in between.
        committer_.request();
    }
    for (const Command& command : pauses_) {
        if (command.covers(id)) partition.tenure->paused = command.kind == Command::Kind::Pause;
    }
    partition.share.may_borrow = !partition.tenure->paused;
    owned_.push_back(&partition);
    window_divided_ = false;
    return partition;
}

void Engine::release(std::span<Partition* const> partitions, Deadlines deadlines) {
    if (!handover_) handover_ = {.deadlines = deadlines};
    handover_->deadlines = {std::min(handover_->deadlines.drain, deadlines.drain),
                            std::min(handover_->deadlines.commit, deadlines.commit)};
    for (Partition* partition : partitions) {
        if (std::exchange(partition->tenure->draining, true)) continue;
        handover_->result.partitions.push_back(partition);
        handover_->frozen = false;
        scheduler_.regate(*partition);
    }
    dispatcher_.recall();
}

void Engine::lose(std::vector<Partition*> partitions) {
    dispatcher_.recall();
    disown(partitions);
    if (!handover_) return;
    const auto lost = [](const Partition* partition) { return !partition->tenure; };
    if (std::erase_if(handover_->result.partitions, lost) > 0) handover_->result.committed = false;
}

std::size_t Engine::room(const Partition& partition) {
    if (partition.tenure->draining) return 0;
    if (dispatcher_.stocked()) {
        refused_ = true;
        return 0;
    }
    if (!window_divided_) divide_window();
    const std::size_t room = window_.room(partition.share);
    if (room > 0) return room;
    refused_ = true;
    const Load part = window_.equal_part();
    const Load used = partition.share.used;
    crowded_ =
        crowded_ || (used.records <= part.records * 3 / 4 && used.bytes <= part.bytes * 3 / 4);
    return 0;
}

void Engine::admit(Partition& partition, const Incoming& incoming) {
    const std::int64_t gap = incoming.position - partition.tracker.next();
    if (gap > 0) partition.totals->empty_offsets += static_cast<std::uint64_t>(gap);
    if (!partition.tracker.read(incoming)) return;
    ++partition.totals->received;
    scheduler_.admit(partition, incoming);
}

void Engine::reach_end(Partition& partition, std::int64_t offset) {
    const std::int64_t gap = offset - partition.tracker.next();
    // Below `next`, it comes from a fetch that the client repeated.
    if (gap < 0) return;
    partition.totals->empty_offsets += static_cast<std::uint64_t>(gap);
    partition.tracker.pass(offset);
    partition.tracker.forget_from(offset);
}

void Engine::seek(Partition& partition, std::int64_t offset) {
    dispatcher_.recall();
    scheduler_.abandon(partition, partition.tracker.commit_point());
    partition.tracker.start({.offset = offset});
    committer_.request();
    context_.port.refetch(partition);
}

void Engine::lose_to_retention(Partition& partition, std::int64_t offset) {
    partition.totals->lost_to_retention +=
        static_cast<std::uint64_t>(partition.tracker.unread(offset));
    partition.tracker.pass(offset);
    context_.port.refetch(partition);
}

void Engine::truncate(Partition& partition, std::int64_t offset) {
    ++partition.totals->truncations;
    // The operator meant the records that are gone, not those that will have their offsets.
    auto& condemned = partition.tenure->condemned;
    condemned.erase(condemned.lower_bound(offset), condemned.end());
    // The offset that the broker holds may come round again, but in another leader epoch.
    committer_.forget(partition);
    dispatcher_.recall();
    if (offset <= partition.tracker.commit_point()) return seek(partition, offset);
    scheduler_.abandon(partition, std::min(offset, partition.tracker.next()));
    partition.tracker.forget_from(offset);
    committer_.request();
    context_.port.refetch(partition);
}

void Engine::commit_answered(const CommitAnswer& answer) {
    committer_.answered(answer);
    if (handover_ && handover_->frozen)
        handover_->fenced = answer.kind == CommitAnswer::Kind::Fenced;
}

Partition* Engine::find_owned(const TopicPartition& id) {
    const auto entry = partitions_.find(id);
    return entry != partitions_.end() && entry->second.tenure ? &entry->second : nullptr;
}

Time Engine::step_handover() {
    if (!handover_) return never;
    Released& result = handover_->result;
    if (!handover_->frozen) {
        const bool busy = std::ranges::any_of(result.partitions, has_records_in_use);
        if (busy && context_.now < handover_->deadlines.drain) return handover_->deadlines.drain;
        result.drained = result.drained && !busy;
        handover_->frozen = true;
        for (Partition* partition : result.partitions) {
            const bool was_settled = committer_.settled(*partition);
            scheduler_.abandon(*partition, partition->tracker.commit_point());
            // Giving records up leaves the checkpoint as it was.
            if (was_settled) partition->tenure->committed_revision = partition->tracker.revision();
        }
    }
    const bool settled = std::ranges::all_of(
        result.partitions, [this](const Partition* each) { return committer_.settled(*each); });
    if (!settled && !handover_->fenced && context_.now < handover_->deadlines.commit) {
        committer_.request();
        return handover_->deadlines.commit;
    }
    result.committed = result.committed && settled;
    disown(result.partitions);
    released_ = std::move(result);
    handover_.reset();
    return context_.now;
}

void Engine::disown(std::span<Partition* const> partitions) {
    for (Partition* partition : partitions) {
        scheduler_.abandon(*partition, partition->tracker.commit_point());
        committer_.forget(*partition);
        partition->tenure.reset();
    }
    std::erase_if(owned_, [](const Partition* partition) { return !partition->tenure; });
    window_divided_ = false;
}

void Engine::divide_window() {
    std::vector<const Window::Share*> shares;
    shares.reserve(partitions_.size());
    for (const auto& [id, partition] : partitions_) shares.push_back(&partition.share);
    window_.divide(owned_.size(), shares);
    window_divided_ = true;
}

void Engine::review_loans() {
    next_review_ = context_.now + review_interval;
    const bool crowded = std::exchange(crowded_, false);
    for (Partition* partition : owned_) {
        Tenure& tenure = *partition->tenure;
        const std::int64_t point = partition->tracker.commit_point();
        const bool advanced = point != std::exchange(tenure.seen_point, point);
        if (advanced) tenure.advanced_at = context_.now;
        if (advanced || partition->share.used.records == 0) {
            tenure.unstalled_at = context_.now;
            partition->share.may_borrow = !tenure.paused;
        } else if (crowded && !tenure.draining && tenure.unstalled_at + stall <= context_.now) {
            recall_loan(*partition);
        }
    }
}

/// Cuts a stalled partition back to an equal part of the window, by giving up its newest records.
/// They are read again when it has room, and those that had failed count their attempts anew.
void Engine::recall_loan(Partition& partition) {
    const Load part = window_.equal_part();
    Load used = partition.share.used;
    if (used.records <= part.records * 3 / 2 && used.bytes <= part.bytes * 3 / 2) return;
    partition.share.may_borrow = false;

    const Record* cut = nullptr;
    for (const Record* record = partition.tracker.unfinished().last();
         record != partition.tracker.unfinished().first() && can_be_read_again(*record);
         record = record->previous) {
        used = {used.records - 1, used.bytes - record->bytes};
        // Under its part it would have room, and read the same record again at once.
        if (used.records < part.records && used.bytes < part.bytes) break;
        cut = record;
    }
    if (cut == nullptr) return;
    scheduler_.abandon(partition, cut->position);
    context_.port.refetch(partition);
}

}  // namespace penstock::core

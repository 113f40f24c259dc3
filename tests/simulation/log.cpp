#include "simulation/log.hpp"

#include <algorithm>

#include "core/commit_metadata.hpp"
#include "core/invariant.hpp"

namespace penstock::simulation {

std::span<const Entry> Log::from(std::int64_t offset) const {
    return {std::ranges::lower_bound(entries_, offset, {}, &Entry::offset), entries_.end()};
}

Entry& Log::find(std::int64_t serial) {
    const auto held = std::ranges::lower_bound(entries_, serial, {}, &Entry::serial);
    if (held != entries_.end() && held->serial == serial) return *held;
    const auto gone = std::ranges::find(gone_, serial, &Entry::serial);
    core::invariant(gone != gone_.end(), "a record comes from the log");
    return *gone;
}

std::int64_t Log::intact(std::int32_t epoch, std::int64_t offset) const {
    for (const std::int64_t cut : std::span{cuts_}.subspan(epoch)) offset = std::min(offset, cut);
    return offset;
}

void Log::append(Entry entry) {
    entry.offset = end_++;
    entry.serial = serial_at(entry.offset);
    entries_.push_back(entry);
}

void Log::truncate(std::int64_t offset) {
    drop(offset, end_);
    cuts_.push_back(end_ = offset);
}

void Log::expire(std::int64_t offset) { drop(0, start_ = offset); }

bool Log::committed_to_end() const {
    return committed_ && committed_->offset == end_ && intact(committed_->epoch, end_) == end_;
}

checker::Commit Log::commit(Committed commit) {
    const auto checkpoint = core::decode_metadata(commit.offset, commit.metadata);
    core::invariant(checkpoint.has_value(), "metadata that was written can be read");
    checker::Commit claim{.offset = serial_at(intact(commit.epoch, commit.offset))};
    // Ranges claim nothing that is newer than their writer had read.
    const core::Newest newest = checkpoint->newest;
    const std::int32_t known = std::max(newest.leader_epoch, epoch_of(newest.timestamp));
    for (const core::Range& range : checkpoint->finished) {
        const std::int64_t end = intact(known, range.end);
        if (range.begin >= end) break;
        claim.finished.push_back({serial_at(range.begin), serial_at(end - 1) + 1});
    }
    committed_ = std::move(commit);
    return claim;
}

void Log::describe(checker::PartitionHistory& history, core::Ordering ordering) const {
    history.log_end = serial_at(end_);
    for (const auto* entries : {&entries_, &gone_}) {
        for (const Entry& entry : *entries) {
            history.ledger.push_back({entry.serial, entry.lane(ordering), entry.gone});
        }
    }
}

std::int64_t Log::serial_at(std::int64_t offset) const {
    auto written_in = cuts_.size();
    while (written_in > 0 && cuts_[written_in - 1] > offset) --written_in;
    return static_cast<std::int64_t>(written_in) * serials_an_epoch + offset;
}

void Log::drop(std::int64_t begin, std::int64_t end) {
    std::erase_if(entries_, [&](const Entry& entry) {
        if (entry.offset < begin || entry.offset >= end) return false;
        gone_.emplace_back(entry).gone = true;
        return true;
    });
}

}  // namespace penstock::simulation

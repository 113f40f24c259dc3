#include "core/offset_tracker.hpp"

#include <algorithm>
#include <utility>

#include "core/invariant.hpp"

namespace penstock::core {

void OffsetTracker::start(const Checkpoint& checkpoint) {
    invariant(unfinished_.first() == nullptr, "a tracker starts with nothing unfinished");
    next_ = checkpoint.offset;
    leader_epoch_ = checkpoint.leader_epoch;
    inherited_.assign(checkpoint.finished.begin(), checkpoint.finished.end());
    newest_ = checkpoint.newest;
    ++revision_;
}

bool OffsetTracker::read(const Incoming& incoming) {
    // The client delivers records again when a pause races a read.
    if (incoming.position < next_) return false;

    const Newest newest{std::max(newest_.leader_epoch, incoming.leader_epoch),
                        std::max(newest_.timestamp, incoming.view.timestamp)};
    // Whoever finished the inherited ranges never saw this record, so the log was cut and its
    // offsets have been used again.
    if (newest != newest_) inherited_.clear();
    newest_ = newest;
    leader_epoch_ = incoming.leader_epoch;

    const bool finished = !inherited_.empty() && inherits(incoming.position);
    if (finished || incoming.position != next_) ++revision_;
    advance(incoming.position + 1);
    return !finished;
}

void OffsetTracker::finish(Record& record) {
    unfinished_.remove(record);
    ++revision_;
}

void OffsetTracker::pass(std::int64_t offset) {
    if (offset <= next_) return;
    advance(offset);
    // The offsets passed may belong to a later epoch, and an earlier one would read as truncation.
    leader_epoch_ = -1;
    ++revision_;
}

void OffsetTracker::forget_from(std::int64_t offset) {
    while (!inherited_.empty() && inherited_.back().end > offset) {
        inherited_.back().end = offset;
        if (inherited_.back().begin >= offset || offset <= next_) inherited_.pop_back();
        ++revision_;
    }
}

void OffsetTracker::rewind(std::int64_t offset, RecordList& dropped) {
    invariant(offset <= next_, "a rewind goes back");
    if (offset == next_) return;
    Checkpoint known = checkpoint();
    if (offset < known.offset) known.finished.clear();
    inherited_.clear();
    for (const Range& range : known.finished) {
        if (range.end > offset) inherited_.push_back({std::max(range.begin, offset), range.end});
    }

    Record* record = unfinished_.first();
    while (record != nullptr && record->position < offset) record = record->next;
    leader_epoch_ = record != nullptr && record->position == offset ? record->leader_epoch : -1;
    while (record != nullptr)
        dropped.append(unfinished_.remove(*std::exchange(record, record->next)));
    next_ = offset;
    ++revision_;
}

std::int64_t OffsetTracker::commit_point() const {
    return unfinished_.first() != nullptr ? unfinished_.first()->position : next_;
}

Checkpoint OffsetTracker::checkpoint() const {
    const Record* lowest = unfinished_.first();
    Checkpoint checkpoint{.offset = commit_point(),
                          .newest = newest_,
                          .leader_epoch = lowest != nullptr ? lowest->leader_epoch : leader_epoch_};
    auto& ranges = checkpoint.finished;
    const auto append = [&ranges](std::int64_t begin, std::int64_t end) {
        if (begin >= end) return;
        if (ranges.empty() || ranges.back().end < begin) ranges.push_back({begin, end});
        ranges.back().end = end;
    };
    for (const Record& record : unfinished_) {
        append(record.position + 1, record.next != nullptr ? record.next->position : next_);
    }
    for (const Range& range : inherited_) append(std::max(range.begin, next_), range.end);
    return checkpoint;
}

bool OffsetTracker::inherits(std::int64_t offset) const {
    const auto range = std::ranges::upper_bound(inherited_, offset, {}, &Range::end);
    return range != inherited_.end() && range->begin <= offset;
}

std::int64_t OffsetTracker::unread(std::int64_t end) const {
    std::int64_t count = std::max<std::int64_t>(end - next_, 0);
    for (const Range& range : inherited_) {
        count -= std::max<std::int64_t>(std::min(range.end, end) - std::max(range.begin, next_), 0);
    }
    return count;
}

void OffsetTracker::advance(std::int64_t offset) {
    next_ = offset;
    while (!inherited_.empty() && inherited_.front().end <= next_) inherited_.pop_front();
}

}  // namespace penstock::core

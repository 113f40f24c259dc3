#pragma once

#include <cstdint>
#include <deque>

#include "core/commit_metadata.hpp"
#include "core/record.hpp"

namespace penstock::core {

/// Which offsets of one partition are finished, and so what may be committed.
///
/// Invariant: an offset below `next()` is finished, or never held a record, unless it is in
/// `unfinished()`. One at or above it is finished only if an inherited range says so. Memory
/// therefore follows the unfinished records, however far the work runs past a stuck one. Owned by
/// the polling thread.
class OffsetTracker {
public:
    /// Takes over from an earlier owner. Nothing may be unfinished.
    void start(const Checkpoint& checkpoint);

    /// Notes that a record was read, and says whether it has to run. If so, `add` it next.
    [[nodiscard]] bool read(const Incoming& incoming);
    void add(Record& record) { unfinished_.append(record); }
    void finish(Record& record);

    /// Notes that there is nothing to run below `offset` that has not been read.
    void pass(std::int64_t offset);
    /// Notes that the log holds nothing that was ever read at or above `offset`.
    void forget_from(std::int64_t offset);
    /// Goes back to read again from `offset`, remembering what is finished above it. The records
    /// that are not move to `dropped`.
    void rewind(std::int64_t offset, RecordList& dropped);

    [[nodiscard]] std::int64_t next() const { return next_; }
    [[nodiscard]] std::int32_t next_leader_epoch() const { return leader_epoch_; }
    [[nodiscard]] std::int64_t commit_point() const;
    [[nodiscard]] Checkpoint checkpoint() const;
    /// Differs whenever `checkpoint()` may.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }

    [[nodiscard]] const RecordList& unfinished() const { return unfinished_; }
    [[nodiscard]] bool inherits(std::int64_t offset) const;
    /// Offsets from `next()` up to `end` that are not known to be finished.
    [[nodiscard]] std::int64_t unread(std::int64_t end) const;

private:
    void advance(std::int64_t offset);

    RecordList unfinished_;
    std::int64_t next_ = 0;
    std::int32_t leader_epoch_ = -1;
    /// Finished before they were read this time. Each ends above `next_`.
    std::deque<Range> inherited_;
    Newest newest_;
    std::uint64_t revision_ = 0;
};

}  // namespace penstock::core

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/port.hpp"
#include "core/record.hpp"
#include "simulation/scenario.hpp"
#include "support/checker/history.hpp"

namespace penstock::simulation {

/// A record in the model broker, and how the handler will take to it.
struct Entry {
    std::int64_t offset = 0;
    /// What the checker and the handler know it by. Ascends, also where an offset is used again.
    std::int64_t serial = 0;
    /// 0 for a null key.
    int key = 0;
    std::size_t size = 0;
    core::Verdict failure = core::Verdict::Retry;
    int failures_left = 0;
    bool stuck = false;
    /// The log has dropped it.
    bool gone = false;
    /// It has failed through no other record's fault, so may become a dead letter.
    bool blamed = false;
    /// An operator has asked to skip it.
    bool skipped = false;

    /// As the checker counts lanes.
    [[nodiscard]] std::uint64_t lane(core::Ordering ordering) const {
        if (ordering == core::Ordering::Key) return key;
        return ordering == core::Ordering::Partition ? 1 : 0;
    }
};

/// One partition in the model broker: its records, and the group's commit. Each truncation begins
/// a new epoch.
class Log {
public:
    struct Committed {
        std::int64_t offset = 0;
        std::int32_t leader_epoch = -1;
        std::string metadata;
        /// The epoch that the offset belongs to.
        std::int32_t epoch = 0;
    };

    [[nodiscard]] std::int64_t start() const { return start_; }
    [[nodiscard]] std::int64_t end() const { return end_; }
    [[nodiscard]] std::int32_t epoch() const { return static_cast<std::int32_t>(cuts_.size()); }
    /// The records from that offset on.
    [[nodiscard]] std::span<const Entry> from(std::int64_t offset) const;
    [[nodiscard]] Entry& find(std::int64_t serial);
    /// How far the log is still what it was in that epoch, up to `offset`.
    [[nodiscard]] std::int64_t intact(std::int32_t epoch, std::int64_t offset) const;

    void append(Entry entry);
    /// Leaves offsets with nothing to deliver, as compaction and transactions do.
    void leave_gap(int offsets) { end_ += offsets; }
    void truncate(std::int64_t offset);
    void expire(std::int64_t offset);

    [[nodiscard]] const std::optional<Committed>& committed() const { return committed_; }
    [[nodiscard]] bool committed_to_end() const;
    /// Stores a commit, and returns what it claims, in serials.
    checker::Commit commit(Committed commit);

    /// Fills in the ledger and the log end.
    void describe(checker::PartitionHistory& history, core::Ordering ordering) const;

    static std::int32_t epoch_of(std::int64_t serial) {
        return static_cast<std::int32_t>(serial / serials_an_epoch);
    }

private:
    static constexpr std::int64_t serials_an_epoch = 100'000;

    [[nodiscard]] std::int64_t serial_at(std::int64_t offset) const;
    void drop(std::int64_t begin, std::int64_t end);

    std::vector<Entry> entries_;
    /// Those that the log has dropped.
    std::vector<Entry> gone_;
    /// Where each epoch was cut.
    std::vector<std::int64_t> cuts_;
    std::int64_t start_ = 0;
    std::int64_t end_ = 0;
    std::optional<Committed> committed_;
};

}  // namespace penstock::simulation

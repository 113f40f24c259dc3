#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace penstock::checker {

/// Any unit and origin, as long as one history keeps to one.
using Instant = std::int64_t;
inline constexpr Instant never = std::numeric_limits<Instant>::max();

/// One life of one consumer: a restart takes a new number.
using ConsumerId = std::uint32_t;

/// An entry of the producer's ledger. Records that must never run, such as aborted ones, have none.
struct Record {
    std::int64_t offset = 0;
    /// Records with the same lane are ordered; those of lane 0 are not.
    std::uint64_t lane = 0;
    /// It may run or not: the log dropped it, or the producer never learned its fate.
    bool optional = false;
};

/// One record's part in one call of the handler.
struct Call {
    std::int64_t offset = 0;
    ConsumerId consumer = 0;
    Instant start = 0;
    Instant end = never;
    /// The handler reported success, and failed no earlier record of the lane in the same batch.
    bool done = false;
    /// Records of one call share a number other than 0, and may then run at the same time.
    std::uint64_t batch = 0;
};

/// A commit that the broker took.
struct Commit {
    struct Range {
        std::int64_t begin = 0;
        std::int64_t end = 0;
    };

    /// No earlier than the broker took it.
    Instant at = 0;
    std::int64_t offset = 0;
    /// What its metadata says is finished.
    std::vector<Range> finished;
};

struct DeadLetter {
    std::int64_t offset = 0;
    /// The broker took it between `at` and `at + uncertainty`.
    Instant at = 0;
    Instant uncertainty = 0;
};

/// All that is known of one partition, each list in any order.
struct PartitionHistory {
    std::string name;
    std::int64_t log_end = 0;
    std::vector<Record> ledger;
    std::vector<Call> calls;
    std::vector<Commit> commits;
    std::vector<DeadLetter> dead_letters;
};

/// An event after which delivery is only at least once.
struct Interruption {
    enum class Kind {
        /// What it finished since its last commit may run again.
        Crash,
        /// It lost partitions, or gave them up with calls running or with no last commit. As for a
        /// crash; and its calls may also overlap, or repeat, those of the next owner.
        Loss,
    };

    Kind kind = Kind::Crash;
    ConsumerId consumer = 0;
    /// When it was dead, or knew of the loss. Only calls begun by then are excused...
    Instant at = 0;
    /// ...and only those that had not ended before this.
    Instant since = std::numeric_limits<Instant>::min();
};

/// A run, as seen from outside the consumers.
struct History {
    std::vector<PartitionHistory> partitions;
    std::vector<Interruption> interruptions;
};

}  // namespace penstock::checker

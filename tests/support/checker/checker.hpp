#pragma once

#include <string>
#include <vector>

#include "support/checker/history.hpp"

namespace penstock::checker {

enum class Rule {
    /// Every record of the ledger was finished.
    Loss,
    /// Nothing else ran.
    Stranger,
    /// A record starts only after the earlier ones of its lane are finished, and a replay of a
    /// record is followed by a replay of the later ones.
    Order,
    /// Calls of one lane do not run at the same time.
    Overlap,
    /// A finished record runs again only if an interruption kept it out of every commit.
    Repeat,
    /// No commit covers an unfinished record or passes the log end.
    UnsafeCommit,
    /// No commit is below an earlier one.
    BackwardCommit,
    /// The last commit is at the log end.
    Progress,
};

struct Violation {
    Rule rule;
    std::string text;
};

/// Where a run is not held to the strictest form of a rule.
struct Allowances {
    /// It was stopped before the end, so there is no judging loss or progress.
    bool unfinished = false;
    /// Finished ranges did not fit in the metadata, so a record beyond the committed offset may
    /// run again after a clean handover too.
    bool forgotten_ranges = false;
    /// Somebody moved a position back, so records may repeat and commits may go backwards.
    bool rewinds = false;
};

/// Judges a run by the producer's ledger, in O(n log n). Gives at most a few violations of each
/// rule for each partition.
std::vector<Violation> check(const History& history, const Allowances& allowances = {});

}  // namespace penstock::checker

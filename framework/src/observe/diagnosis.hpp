#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/snapshot.hpp"
#include "observe/state.hpp"

namespace penstock::observe {

using Snapshots = std::vector<std::shared_ptr<const core::Snapshot>>;

/// A state, and the facts behind it as one printable line.
struct Finding {
    State state = State::Flowing;
    std::string cause;
};

struct PartitionDiagnosis {
    const core::PartitionSnapshot* facts = nullptr;
    Finding finding;
    bool more_replicas_help = false;
    /// Since the commit point last moved, or its blocker arrived.
    core::Duration still_for{};

    [[nodiscard]] std::string remedy() const;
    /// The log end less the commit, once the log end is known.
    [[nodiscard]] std::optional<std::int64_t> lag() const;
};

/// One pipeline at one moment. Metrics, status and the log all speak from this, so they agree.
struct Diagnosis {
    core::Time now;
    /// Keeps `partitions` valid.
    Snapshots consumers;
    /// In order, and each once, even while it moves between two consumers.
    std::vector<PartitionDiagnosis> partitions;
    /// What ails a consumer as a whole, which may own no partition to show it.
    std::vector<Finding> troubles;

    /// A quantity of each consumer, added up.
    template <typename Read>
    [[nodiscard]] auto sum(Read read) const {
        decltype(read(*consumers.front())) total{};
        for (const auto& consumer : consumers) total += read(*consumer);
        return total;
    }
};

/// Says why each partition is or is not advancing. Pure: it reads no clock and keeps no history.
Diagnosis diagnose(Snapshots consumers, const core::Options& options, core::Time now);

}  // namespace penstock::observe

#pragma once

#include "core/engine.hpp"
#include "simulation/group.hpp"
#include "simulation/world.hpp"

namespace penstock::simulation {

/// The model client's reading of one partition, for one member.
struct Reader {
    /// Null until it is first assigned.
    core::Partition* partition = nullptr;
    Grant grant;
    checker::Instant assigned_at = 0;
    std::int64_t position = 0;
    /// The epoch of the log that `position` belongs to.
    std::int32_t epoch = 0;
    /// A fetch is on its way until then.
    Time fetched_at;
    /// What the group and the operator have said, kept apart from what the engine made of it.
    bool revoked = false;
    bool paused = false;
    /// The log was cut above its position, so an offset that was skipped may hold a new record.
    bool missed_truncation = false;

    [[nodiscard]] bool owned() const { return partition != nullptr && partition->tenure; }
    /// Whether it has anything to tell the engine.
    [[nodiscard]] bool has_news(const World& world) const;
    /// Offers at most `room` records, or else a truncation or a loss to retention.
    void read(World& world, core::Engine& engine, std::size_t room);
};

}  // namespace penstock::simulation

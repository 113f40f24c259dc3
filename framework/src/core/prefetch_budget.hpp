#pragma once

#include <algorithm>
#include <cstddef>

#include "core/options.hpp"

namespace penstock::core {

/// What one consumer's Kafka client may hold ahead of the window, so that prefetch too follows
/// `window.bytes`. The limits apply to each partition, so `slots` bounds how many hold any.
struct PrefetchBudget {
    /// Partitions that may hold prefetch at once.
    std::size_t slots;
    /// A partition is not fetched while its queue holds this much: `queued.min.messages` and
    /// `queued.max.messages.kbytes`.
    Load queued;
    /// `max.partition.fetch.bytes`.
    std::size_t partition_fetch_bytes;
    /// `fetch.max.bytes`. One queued record keeps its whole response in memory.
    std::size_t fetch_bytes;
};

inline PrefetchBudget prefetch_budget(Load window) {
    const auto part = [&](std::size_t divisor) {
        return std::clamp<std::size_t>(window.bytes / divisor, 16 << 10, 64 << 20);
    };
    // A queue that one fetch fills is not fetched again for a millisecond or two, however soon it
    // is read. So at the default window it has the bytes for a fetch that decompresses fivefold, or
    // for the largest batch that a broker takes by default. Small records are held to a count, as
    // each costs the client about 340 bytes beyond its own; so many take a while to read anyway.
    return {.slots = 16,
            .queued = {part(64) / 340, part(48)},
            .partition_fetch_bytes = part(256),
            .fetch_bytes = part(64)};
}

}  // namespace penstock::core

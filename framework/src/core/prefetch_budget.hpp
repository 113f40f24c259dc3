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
    // A queued record costs the client about 340 bytes beyond its own. A queue has room for more
    // than one fetch of small records, since one that a fetch fills is not fetched again for a
    // while.
    return {.slots = 16,
            .queued = {part(64) / 340, part(128)},
            .partition_fetch_bytes = part(256),
            .fetch_bytes = part(64)};
}

}  // namespace penstock::core

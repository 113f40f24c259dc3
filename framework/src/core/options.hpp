#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "core/time.hpp"

namespace penstock::core {

/// An amount of records, by both of the measures that the window bounds.
struct Load {
    std::size_t records = 0;
    std::size_t bytes = 0;

    bool operator==(const Load&) const = default;
};

enum class Ordering { Key, Partition, None };

/// How a handler is called.
enum class Shape { Single, Batch, Async };

struct BatchOptions {
    Load limit{500, 4 << 20};
    Duration linger = std::chrono::milliseconds{10};
};

struct CommitOptions {
    /// False for a standalone consumer with no group.
    bool enabled = true;
    /// Start no record while a commit is unanswered.
    bool sync = false;
    Duration interval = std::chrono::seconds{1};
    /// Also commit whenever this many records have finished.
    std::optional<std::size_t> every;
};

struct RetryOptions {
    std::uint32_t attempts = 5;
    Duration backoff = std::chrono::milliseconds{100};
    Duration max_backoff = std::chrono::seconds{30};
};

struct DeadLetterOptions {
    std::string topic;
    std::size_t max_consecutive = 100;
};

/// What one engine is asked to do. These initialisers are the product's defaults.
struct Options {
    Shape shape = Shape::Single;
    Ordering ordering = Ordering::Key;
    /// Calls in flight.
    std::size_t concurrency = 1;
    Duration timeout = std::chrono::seconds{30};
    /// Records a second.
    std::optional<double> rate_limit;
    Load window{10'000, 64 << 20};
    BatchOptions batch;
    CommitOptions commit;
    RetryOptions retry;
    std::optional<DeadLetterOptions> dead_letter;
    /// As dead letters name it.
    std::string group;
};

}  // namespace penstock::core

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace penstock::core {

/// The offsets from `begin` up to, and not including, `end`.
struct Range {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    bool operator==(const Range&) const = default;
};

/// The highest leader epoch and timestamp among some records. A record that exceeds either was
/// not one of them, whatever its offset.
struct Newest {
    std::int32_t leader_epoch = -1;
    std::int64_t timestamp = -1;

    bool operator==(const Newest&) const = default;
};

/// How far a partition has been worked: what one owner hands to the next.
struct Checkpoint {
    /// Everything below this is finished.
    std::int64_t offset = 0;
    /// Also finished. Ascending, not touching, and none below `offset`.
    std::vector<Range> finished;
    /// Of the records that had been read.
    Newest newest;
    /// Of the log at `offset`, or -1. It travels in the commit's own field, not in the metadata.
    std::int32_t leader_epoch = -1;

    bool operator==(const Checkpoint&) const = default;
};

/// The broker's default `offset.metadata.max.bytes`. Nothing longer is written or read.
inline constexpr std::size_t max_metadata_size = 4096;

/// Version 1 of the format in docs/commit-metadata.md. Forgets the highest ranges until the text
/// fits in `limit`; with none left, it is empty.
std::string encode_metadata(const Checkpoint& checkpoint, std::size_t limit = max_metadata_size);

/// Nothing if the text is not ours, is damaged, or was written for another offset.
std::optional<Checkpoint> decode_metadata(std::int64_t offset, std::string_view metadata);

}  // namespace penstock::core

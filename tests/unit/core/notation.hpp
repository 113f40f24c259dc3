#pragma once

#include <absl/strings/str_cat.h>

#include <array>
#include <string>
#include <string_view>

#include "core/commit_metadata.hpp"
#include "core/partition.hpp"

namespace penstock::core {

using namespace std::chrono_literals;

inline constexpr Time dawn{1h};

/// A record at that offset. The key "_" is null.
inline Incoming incoming(std::int64_t offset, std::string_view key = "_",
                         std::string_view value = "") {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it.
    const auto bytes = [](std::string_view all) { return penstock_bytes{all.data(), all.size()}; };
    return {.view = {key == "_" ? penstock_bytes{} : bytes(key), bytes(value), offset, 0, "in"},
            .position = offset};
}

/// "3 +5..7" is offset 3, with 5 and 6 finished as well.
inline std::string show(const Checkpoint& checkpoint) {
    std::string shown = absl::StrCat(checkpoint.offset);
    for (const Range& range : checkpoint.finished) {
        absl::StrAppend(&shown, " +", range.begin, "..", range.end);
    }
    return shown;
}

/// Owns records for the parts that only point to them.
class Records {
public:
    Record& make(std::int64_t offset, std::string_view key = "_", std::size_t partition = 0) {
        Record& record = Record::copy_of(incoming(offset, key));
        record.home = &partitions_[partition];
        record.turn = static_cast<std::uint64_t>(offset);
        list_.append(record);
        return record;
    }

private:
    std::array<Partition, 2> partitions_;
    RecordList list_;
};

}  // namespace penstock::core

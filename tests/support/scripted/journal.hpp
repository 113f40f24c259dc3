#pragma once

#include <penstock/record.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace penstock::scripted {

/// One record's part in one call. journal.py reads the same layout.
struct Entry {
    /// Nanoseconds since the Unix epoch, the clock that the broker's timestamps share; 0 until set.
    std::int64_t start;
    std::int64_t end;
    std::int64_t offset;
    std::int32_t partition;
    std::uint32_t attempt;
    std::uint32_t done;
    std::uint32_t batch_size;
    std::array<char, 40> topic;

    void close(bool succeeded);
};

/// A log of handler calls in a shared mapping: it survives SIGKILL, and costs too little to hide
/// the races of a fast handler. The first entry's place holds the count. Safe on any thread, and
/// several may share a file.
class Journal {
public:
    /// With an empty path, nothing is kept.
    explicit Journal(const std::string& path);
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal();

    /// Null if nothing is kept.
    Entry* open(const penstock_record& record, std::size_t batch_size);

private:
    Entry* entries_ = nullptr;
};

/// The calls that have begun.
std::vector<Entry> read_journal(const std::string& path);

}  // namespace penstock::scripted

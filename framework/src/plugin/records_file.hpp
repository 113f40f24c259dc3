#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "plugin/trial.hpp"

namespace penstock::plugin {

/// A fault in a records file. The message begins with its name and line.
class RecordsError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The records that `penstock test` runs, and what it expects of each.
struct RecordsFile {
    static constexpr std::size_t most_bytes = 256 << 20;
    static constexpr std::size_t most_line_bytes = 16 << 20;
    static constexpr std::size_t most_records = 1'000'000;
    static constexpr std::size_t most_partitions = 2'000;
    static constexpr std::size_t most_headers = 10'000;
    static constexpr int deepest_nesting = 128;

    struct Expectation {
        std::size_t line = 0;
        core::Verdict verdict = core::Verdict::Done;
    };

    std::vector<Sample> samples;
    /// One for each sample.
    std::vector<Expectation> expectations;
};

/// Reads JSON Lines, as the `jsonl` plugin writes them or as people type them. `name` stands for
/// the file in messages. Throws `RecordsError`, and nothing else, whatever `text` holds.
RecordsFile parse_records(std::string_view text, const std::string& name);

}  // namespace penstock::plugin

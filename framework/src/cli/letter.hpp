#pragma once

#include <penstock/record.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "cli/target.hpp"

namespace penstock::cli {

/// A record of a dead-letter topic, read back: see docs/failures.md for the format. It borrows
/// from that record.
struct Letter {
    /// Nothing if Penstock did not write it.
    static std::optional<Letter> of(const penstock_record& stored);

    /// As it stands in the dead-letter topic.
    penstock_record stored{};
    /// Where it came from.
    std::string_view topic;
    std::int32_t partition = 0;
    std::int64_t offset = 0;
    std::int64_t timestamp = -1;
    /// Its own, without ours.
    std::vector<penstock_header> headers;
    std::string_view group;
    std::uint32_t attempts = 0;
    std::string_view error;
};

/// The letters that a command's options choose.
class LetterFilter {
public:
    /// Throws `UsageError`.
    explicit LetterFilter(const DeadLetterArguments& arguments);

    [[nodiscard]] bool matches(const Letter& letter) const;
    [[nodiscard]] bool matches_all() const { return !source_ && !key_ && !error_ && !since_; }
    /// The same for the same options, in any process and any release.
    [[nodiscard]] std::string fingerprint() const;

private:
    std::optional<Target> source_;
    std::optional<std::string> key_;
    std::optional<std::string> error_;
    std::optional<std::int64_t> since_;
};

}  // namespace penstock::cli

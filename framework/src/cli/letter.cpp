#include "cli/letter.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <span>

#include "config/units.hpp"
#include "core/dead_letter.hpp"

namespace penstock::cli {
namespace {

/// FNV-1a: the hashes of Abseil and the standard library may differ from run to run.
std::uint64_t stable_hash(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001b3;
    return hash;
}

}  // namespace

std::optional<Letter> Letter::of(const penstock_record& stored) {
    Letter letter{.stored = stored};
    std::array<std::string_view, core::letter_headers.size()> values;
    for (const auto& header : std::span{stored.headers, stored.header_count}) {
        const auto* ours = std::ranges::find(core::letter_headers, core::text(header.name));
        if (ours == core::letter_headers.end()) {
            letter.headers.push_back(header);
        } else {
            values[ours - core::letter_headers.begin()] = core::text(header.value);
        }
    }
    const auto& [topic, partition, offset, timestamp, group, attempts, error] = values;
    letter.topic = topic;
    letter.group = group;
    letter.error = error;
    const bool whole = !topic.empty() && absl::SimpleAtoi(partition, &letter.partition) &&
                       absl::SimpleAtoi(offset, &letter.offset) &&
                       absl::SimpleAtoi(timestamp, &letter.timestamp) &&
                       absl::SimpleAtoi(attempts, &letter.attempts);
    return whole ? std::optional{std::move(letter)} : std::nullopt;
}

LetterFilter::LetterFilter(const DeadLetterArguments& arguments)
    : key_{arguments.key}, error_{arguments.error} {
    if (arguments.source) source_ = parse_target(*arguments.source);
    try {
        if (arguments.since) since_ = config::parse_time(*arguments.since).value;
    } catch (const config::Invalid& fault) {
        throw UsageError{absl::StrCat("--since ", fault.what())};
    }
}

bool LetterFilter::matches(const Letter& letter) const {
    if (source_ && (source_->topic != letter.topic ||
                    source_->partition.value_or(letter.partition) != letter.partition ||
                    source_->offset.value_or(letter.offset) != letter.offset)) {
        return false;
    }
    const penstock_bytes key = letter.stored.key;
    if (key_ && (key.data == nullptr || core::text(key) != *key_)) return false;
    if (error_ && !absl::StrContains(letter.error, *error_)) return false;
    return !since_ || letter.stored.timestamp >= *since_;
}

std::string LetterFilter::fingerprint() const {
    const Target source = source_.value_or(Target{});
    const std::string options =
        absl::StrCat(source.topic, " ", source.partition.value_or(-1), " ",
                     source.offset.value_or(-1), " ", key_ ? absl::BytesToHexString(*key_) : "any",
                     " ", since_.value_or(-1), " ", error_.value_or(""));
    return absl::StrCat(absl::Hex(stable_hash(options), absl::kZeroPad16));
}

}  // namespace penstock::cli

#include "plugin/records_file.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <penstock/sdk/decode.hpp>
#include <set>

#include "config/text.hpp"
#include "config/units.hpp"
#include "plugin/json_text.hpp"

namespace penstock::plugin {
namespace {

using Bytes = std::optional<std::string>;

constexpr std::int64_t largest = std::int64_t{1} << 62;

template <typename... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw std::invalid_argument{fmt::format(format, std::forward<Arguments>(arguments)...)};
}

/// A string stands for its content, and any other JSON but null for its own text.
Bytes bytes_of(std::string_view json) {
    if (json == "null") return std::nullopt;
    return json.starts_with('"') ? json_text::unquote(json) : std::string{json};
}

/// The members of a JSON object, each of them known and given once.
class Fields {
public:
    Fields(std::string_view json, std::initializer_list<std::string_view> known) {
        if (!json.starts_with('{')) {
            refuse(R"(needs a JSON object, such as {{"key": "k", "value": "v"}})");
        }
        for (const auto& [name, value] : json_text::members(json)) {
            if (std::ranges::count(known, name) == 0) {
                refuse("has the unknown field {:?}; the fields are {}", name.substr(0, 40),
                       absl::StrJoin(known, ", "));
            }
            if (!values_.emplace(name, value).second) refuse("has the field \"{}\" twice", name);
        }
    }

    [[nodiscard]] std::string_view json(const std::string& name) const {
        const auto found = values_.find(name);
        return found == values_.end() ? "null" : found->second;
    }

    [[nodiscard]] Bytes bytes(const std::string& name) const {
        Bytes plain = bytes_of(json(name));
        const Bytes encoded = bytes_of(json(name + "_base64"));
        if (!encoded) return plain;
        if (plain) refuse("has both {0} and {0}_base64; keep one", name);
        std::string decoded;
        if (!absl::Base64Unescape(*encoded, &decoded)) refuse("{}_base64 is not Base64", name);
        return decoded;
    }

    [[nodiscard]] std::optional<std::int64_t> integer(const std::string& name, std::int64_t least,
                                                      std::int64_t most) const {
        const Bytes text = bytes_of(json(name));
        if (!text) return std::nullopt;
        std::int64_t value = 0;
        // Data frames write a whole number as 3.0.
        if (!absl::SimpleAtoi(absl::StripSuffix(*text, ".0"), &value) || value < least ||
            value > most) {
            refuse("{} must be a whole number from {} to {}", name, least, most);
        }
        return value;
    }

private:
    std::map<std::string, std::string_view> values_;
};

std::vector<core::Message::Header> headers_of(std::string_view json) {
    std::vector<core::Message::Header> headers;
    const auto add = [&](std::string name, Bytes value) {
        if (headers.size() == RecordsFile::most_headers)
            refuse("has over {} headers", headers.size());
        headers.push_back({std::move(name), std::move(value)});
    };
    if (json.starts_with('{')) {
        for (const auto& [name, value] : json_text::members(json)) add(name, bytes_of(value));
    } else if (json.starts_with('[')) {
        for (const auto item : json_text::items(json)) {
            if (!item.starts_with('{')) refuse(R"(each header in a list needs "name" and "value")");
            const Fields fields{item, {"name", "value", "name_base64", "value_base64"}};
            const Bytes name = fields.bytes("name");
            if (!name) refuse("has a header with no name");
            add(*name, fields.bytes("value"));
        }
    } else if (json != "null") {
        refuse(R"(headers must be an object, such as {{"traceparent": "..."}}, or a list)");
    }
    return headers;
}

std::string topic_of(const Fields& fields) {
    std::string topic = fields.bytes("topic").value_or("");
    const auto allowed = [](char c) {
        return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
    };
    if (topic.size() > 249 || !std::ranges::all_of(topic, allowed)) {
        refuse("topic must be at most 249 letters, digits, dots, dashes and underscores");
    }
    return topic;
}

std::int64_t timestamp_of(const Fields& fields) try {
    const Bytes text = bytes_of(fields.json("timestamp"));
    if (!text) return absl::ToUnixMillis(absl::Now());
    if (text->find('-', 1) != std::string::npos) return config::parse_time(*text).value;
    if (text->find('.') != std::string::npos && !text->ends_with(".0")) {
        refuse("timestamp must be whole milliseconds since 1970, not seconds");
    }
    return *fields.integer("timestamp", -1, largest);
} catch (const config::Invalid& fault) {
    refuse("timestamp {}", fault.what());
}

core::Verdict expected_of(const Fields& fields) {
    using enum core::Verdict;
    const auto name = absl::AsciiStrToLower(fields.bytes("expect").value_or("done"));
    for (const auto verdict : {Done, Retry, Unavailable, Reject}) {
        if (name == name_of(verdict)) return verdict;
    }
    refuse("expect must be done, retry, unavailable or reject");
}

bool is_blank_or_comment(std::string_view line) {
    line = absl::StripAsciiWhitespace(line);
    return line.empty() || line.starts_with('#') || line.starts_with("//");
}

void add_record(RecordsFile& file, std::string_view line, std::size_t number) {
    if (line.size() > RecordsFile::most_line_bytes) {
        refuse("is longer than {} MiB", RecordsFile::most_line_bytes >> 20);
    }
    if (file.samples.size() == RecordsFile::most_records) {
        refuse("is past the limit of {} records", RecordsFile::most_records);
    }
    if (!is_utf8(line)) refuse("is not UTF-8; save the file so, and put bytes in value_base64");
    const auto json = absl::StripAsciiWhitespace(line);
    if (json.starts_with('['))
        refuse("begins a JSON array; write one record a line, with no array");
    json_text::check(line, RecordsFile::deepest_nesting);

    const Fields fields{json,
                        {"key", "value", "headers", "expect", "topic", "partition", "offset",
                         "timestamp", "key_base64", "value_base64", "dead_letter"}};
    Sample sample{{.topic = topic_of(fields),
                   .key = fields.bytes("key"),
                   .value = fields.bytes("value"),
                   .headers = headers_of(fields.json("headers")),
                   .timestamp = timestamp_of(fields)}};
    sample.partition = static_cast<std::int32_t>(
        fields.integer("partition", 0, std::numeric_limits<std::int32_t>::max()).value_or(0));
    sample.offset = fields.integer("offset", 0, largest);
    file.expectations.push_back({number, expected_of(fields)});
    file.samples.push_back(std::move(sample));
}

}  // namespace

RecordsFile parse_records(std::string_view text, const std::string& name) {
    if (text.size() > RecordsFile::most_bytes) {
        throw RecordsError{fmt::format("{}: is over {} MiB", name, RecordsFile::most_bytes >> 20)};
    }
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        const auto narrow = config::to_utf8(text, "UTF-16");
        if (!narrow) throw RecordsError{name + ": is not text; save it as UTF-8"};
        return parse_records(*narrow, name);
    }
    RecordsFile file;
    std::set<core::TopicPartition> partitions;
    std::size_t number = 0;
    const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    try {
        for (std::string_view line : absl::StrSplit(text, line_end)) {
            ++number;
            // On any line, since files get joined.
            absl::ConsumePrefix(&line, "\xEF\xBB\xBF");
            if (is_blank_or_comment(line)) continue;
            add_record(file, line, number);
            partitions.insert({file.samples.back().topic, file.samples.back().partition});
            if (partitions.size() > RecordsFile::most_partitions) {
                refuse("is past the limit of {} partitions", RecordsFile::most_partitions);
            }
        }
    } catch (const std::invalid_argument& fault) {
        throw RecordsError{fmt::format("{}:{}: {}", name, number, fault.what())};
    }
    if (file.samples.empty()) throw RecordsError{name + ": holds no records"};
    return file;
}

}  // namespace penstock::plugin

#include "core/dead_letter.hpp"

#include <algorithm>
#include <span>

namespace penstock::core {

Message dead_letter(const Record& record, const Options& options) {
    // It takes the time of writing: the record's own could be past the topic's retention already.
    Message letter{options.dead_letter->topic, copy(record.key), copy(record.value)};
    for (const auto& header : std::span{record.headers, record.header_count}) {
        if (std::ranges::count(letter_headers, text(header.name)) == 0) {
            letter.headers.push_back({std::string{text(header.name)}, copy(header.value)});
        }
    }
    const std::array<std::string, letter_headers.size()> values{
        record.topic,
        std::to_string(record.partition),
        std::to_string(record.offset),
        std::to_string(record.timestamp),
        options.group,
        std::to_string(record.history->failures),
        record.history->reason};
    for (std::size_t i = 0; i < values.size(); ++i) {
        letter.headers.push_back({std::string{letter_headers[i]}, values[i]});
    }
    return letter;
}

}  // namespace penstock::core

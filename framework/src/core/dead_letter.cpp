#include "core/dead_letter.hpp"

#include <algorithm>
#include <span>

namespace penstock::core {
namespace {

std::optional<std::string> owned(penstock_bytes bytes) {
    if (bytes.data == nullptr) return std::nullopt;
    return std::string{text(bytes)};
}

}  // namespace

Message dead_letter(const Record& record, const Options& options) {
    const std::vector<Message::Header> ours{
        {"penstock.topic", record.topic},
        {"penstock.partition", std::to_string(record.partition)},
        {"penstock.offset", std::to_string(record.offset)},
        {"penstock.timestamp", std::to_string(record.timestamp)},
        {"penstock.group", options.group},
        {"penstock.attempts", std::to_string(record.history->failures)},
        {"penstock.error", record.history->reason},
    };
    // It takes the time of writing: the record's own could be past the topic's retention already.
    Message letter{options.dead_letter->topic, owned(record.key), owned(record.value)};
    for (const auto& header : std::span{record.headers, record.header_count}) {
        if (std::ranges::count(ours, text(header.name), &Message::Header::name) == 0) {
            letter.headers.push_back({std::string{text(header.name)}, owned(header.value)});
        }
    }
    letter.headers.insert(letter.headers.end(), ours.begin(), ours.end());
    return letter;
}

}  // namespace penstock::core

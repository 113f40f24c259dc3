// Between the ABI's borrowed bytes and the host's own strings. Null stays null both ways.
#pragma once

#include <penstock/abi.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/call.hpp"
#include "core/record.hpp"

namespace penstock::plugin {

inline std::string_view view(penstock_bytes bytes) {
    return bytes.data == nullptr ? std::string_view{} : std::string_view{bytes.data, bytes.size};
}

inline core::Message copy(const penstock_message& raw) {
    core::Message message{.topic = std::string{view(raw.topic)},
                          .key = core::copy(raw.key),
                          .value = core::copy(raw.value),
                          .timestamp = raw.timestamp > 0 ? raw.timestamp : 0};
    message.headers.reserve(raw.header_count);
    for (const auto& header : std::span{raw.headers, raw.header_count}) {
        message.headers.push_back({std::string{view(header.name)}, core::copy(header.value)});
    }
    return message;
}

inline penstock_bytes lend(const std::string& bytes) { return {bytes.data(), bytes.size()}; }

inline penstock_bytes lend(const std::optional<std::string>& bytes) {
    return bytes ? lend(*bytes) : penstock_bytes{};
}

inline std::vector<penstock_header> lend(const std::vector<core::Message::Header>& headers) {
    std::vector<penstock_header> raw;
    raw.reserve(headers.size());
    for (const auto& [name, value] : headers) raw.push_back({lend(name), lend(value)});
    return raw;
}

}  // namespace penstock::plugin

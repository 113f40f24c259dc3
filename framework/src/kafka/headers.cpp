#include "kafka/headers.hpp"

#include <cstdint>
#include <cstring>

namespace penstock::kafka {
namespace {

/// Where the client notes a message's undecoded headers: this far past the public part of it.
struct HeaderNote {
    static constexpr std::size_t place = sizeof(rd_kafka_message_t) + 48;

    std::int32_t size;
    const char* data;
};

/// Takes a zigzag varint off the front.
bool take_number(std::string_view& wire, std::int64_t& number) {
    std::uint64_t bits = 0;
    for (unsigned shift = 0; shift < 35 && !wire.empty(); shift += 7) {
        const auto byte = static_cast<std::uint8_t>(wire.front());
        wire.remove_prefix(1);
        bits |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte >= 0x80) continue;
        number = static_cast<std::int64_t>(bits >> 1) ^ -static_cast<std::int64_t>(bits & 1);
        return true;
    }
    return false;
}

/// Takes a length, and that many bytes. A length of -1 leaves `bytes` alone.
bool take_bytes(std::string_view& wire, penstock_bytes& bytes) {
    std::int64_t size = 0;
    if (!take_number(wire, size) || size < -1 || size > std::ssize(wire)) return false;
    if (size == -1) return true;
    bytes.data = wire.data();
    bytes.size = static_cast<std::size_t>(size);
    wire.remove_prefix(bytes.size);
    return true;
}

/// The client gives no length for a name, so one that holds a NUL ends there.
rd_kafka_resp_err_t ask_for_headers(const rd_kafka_message_t& message,
                                    std::vector<penstock_header>& list) {
    rd_kafka_headers_t* headers = nullptr;
    auto code = rd_kafka_message_headers(&message, &headers);
    while (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        const char* name = nullptr;
        const void* value = nullptr;
        std::size_t size = 0;
        code = rd_kafka_header_get_all(headers, list.size(), &name, &value, &size);
        if (code != RD_KAFKA_RESP_ERR_NO_ERROR) break;
        list.push_back({{name, std::strlen(name)},
                        {static_cast<const char*>(value), value != nullptr ? size : 0}});
    }
    return code == RD_KAFKA_RESP_ERR__NOENT ? RD_KAFKA_RESP_ERR_NO_ERROR : code;
}

}  // namespace

rd_kafka_resp_err_t list_headers(const rd_kafka_message_t& message,
                                 std::vector<penstock_header>& list) {
    list.clear();
    const auto wire = fetched_headers(message);
    if (wire && decode_headers(*wire, list)) return RD_KAFKA_RESP_ERR_NO_ERROR;
    list.clear();
    return ask_for_headers(message, list);
}

/// The note is private to the client, so it is believed only if it points just past the value,
/// where the protocol puts the headers. Any other layout costs speed and nothing else.
std::optional<std::string_view> fetched_headers(const rd_kafka_message_t& message) {
    if (message.payload == nullptr) return std::nullopt;
    HeaderNote note{};
    std::memcpy(&note, reinterpret_cast<const char*>(&message) + HeaderNote::place, sizeof note);
    const char* after_value = static_cast<const char*>(message.payload) + message.len;
    if (note.data != after_value || note.size <= 0) return std::nullopt;
    return std::string_view{note.data, static_cast<std::size_t>(note.size)};
}

bool decode_headers(std::string_view wire, std::vector<penstock_header>& list) {
    // The client refuses more.
    constexpr std::int64_t most = 100'000;
    std::int64_t count = 0;
    if (!take_number(wire, count) || count < 0 || count > most) return false;
    for (; count > 0; --count) {
        penstock_header& header = list.emplace_back();
        if (!take_bytes(wire, header.name) || header.name.data == nullptr) return false;
        if (!take_bytes(wire, header.value)) return false;
    }
    return wire.empty();
}

}  // namespace penstock::kafka

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <penstock/sdk/outcome.hpp>
#include <string>
#include <string_view>

namespace penstock {

namespace detail {

/// The length of the character that begins `text`, which is not ASCII; 0 if it is not valid.
inline std::size_t utf8_length(std::string_view text) {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
    const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
    if (length < 2 || length > 4 || length > text.size()) return 0;
    std::uint32_t point = byte(0) & (0x7FU >> length);
    for (std::size_t at = 1; at < length; ++at) {
        if ((byte(at) & 0xC0U) != 0x80) return 0;
        point = point << 6 | (byte(at) & 0x3FU);
    }
    const std::uint32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
    const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < least || point > 0x10FFFF || surrogate ? 0 : length;
}

inline void require_present(std::string_view bytes, const char* type) {
    if (is_null(bytes)) throw Undecodable{std::string{"expected "} + type + ", but found null"};
}

template <typename Unsigned>
Unsigned big_endian(std::string_view bytes, const char* type) {
    require_present(bytes, type);
    if (bytes.size() != sizeof(Unsigned)) {
        throw Undecodable{std::string{"expected "} + type + " of " +
                          std::to_string(sizeof(Unsigned)) + " bytes, but found " +
                          std::to_string(bytes.size())};
    }
    std::uint64_t value = 0;
    for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
    return static_cast<Unsigned>(value);
}

}  // namespace detail

inline bool is_utf8(std::string_view text) {
    while (!text.empty()) {
        std::uint64_t word = ~0ULL;
        if (text.size() >= sizeof word) std::memcpy(&word, text.data(), sizeof word);
        std::size_t length = (word & 0x8080808080808080) == 0 ? sizeof word : 1;
        if (static_cast<unsigned char>(text[0]) >= 0x80) length = detail::utf8_length(text);
        if (length == 0) return false;
        text.remove_prefix(length);
    }
    return true;
}

/// What Java's serializers write. Each throws `Undecodable`, which rejects the record, with a
/// reason that quotes none of it.
namespace decode {

inline std::string_view string(std::string_view bytes) {
    detail::require_present(bytes, "a string");
    if (!is_utf8(bytes)) throw Undecodable{"expected a string, but the bytes are not UTF-8"};
    return bytes;
}

inline std::int16_t int16(std::string_view bytes) {
    return static_cast<std::int16_t>(detail::big_endian<std::uint16_t>(bytes, "a short"));
}

inline std::int32_t int32(std::string_view bytes) {
    return static_cast<std::int32_t>(detail::big_endian<std::uint32_t>(bytes, "an integer"));
}

inline std::int64_t int64(std::string_view bytes) {
    return static_cast<std::int64_t>(detail::big_endian<std::uint64_t>(bytes, "a long"));
}

inline float float32(std::string_view bytes) {
    return std::bit_cast<float>(detail::big_endian<std::uint32_t>(bytes, "a float"));
}

inline double float64(std::string_view bytes) {
    return std::bit_cast<double>(detail::big_endian<std::uint64_t>(bytes, "a double"));
}

struct SchemaFrame {
    std::int32_t schema_id;
    /// Avro or JSON; for Protobuf, the message indexes and then the message.
    std::string_view payload;
};

/// The frame of Confluent's Schema Registry: a zero byte, and the schema's id in four bytes.
inline SchemaFrame schema_frame(std::string_view bytes) {
    detail::require_present(bytes, "a schema frame");
    if (bytes.size() < 5) throw Undecodable{"expected a schema frame, but found under 5 bytes"};
    if (bytes[0] != 0) throw Undecodable{"expected a schema frame, but the first byte is not 0"};
    return {int32(bytes.substr(1, 4)), bytes.substr(5)};
}

}  // namespace decode
}  // namespace penstock

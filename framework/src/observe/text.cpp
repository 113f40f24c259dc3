#include "observe/text.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

namespace penstock::observe {
namespace {

/// Controls, line separators, and the marks that reverse the direction of what follows.
bool steers(char32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/// The length of the character that starts `text`, or 0 if it is malformed or steers.
std::size_t harmless_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) return steers(lead) ? 0 : 1;
    if (length == 1 || length > 4 || length > text.size()) return 0;

    char32_t code = lead & (0x7fU >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xc0) != 0x80) return 0;
        code = code << 6 | (next & 0x3f);
    }
    constexpr std::array<char32_t, 3> smallest{0x80, 0x800, 0x10000};
    const bool valid =
        code >= smallest.at(length - 2) && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return valid && !steers(code) ? length : 0;
}

std::string escape(char byte) {
    if (byte == '\n') return "\\n";
    if (byte == '\r') return "\\r";
    if (byte == '\t') return "\\t";
    return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
}

}  // namespace

std::string printable(std::string_view text, std::size_t limit) {
    std::string result;
    while (!text.empty()) {
        const auto before = result.size();
        const auto length = harmless_length(text);
        if (length > 0) {
            result += text.substr(0, length);
        } else {
            result += escape(text.front());
        }
        if (result.size() > limit) return result.substr(0, before) + "...";
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

std::string spoken(core::Duration duration) {
    const auto millis = std::max<std::int64_t>(duration / std::chrono::milliseconds{1}, 0);
    const auto seconds = millis / 1000;
    if (seconds == 0) return fmt::format("{}ms", millis);
    if (seconds < 60) return fmt::format("{}s", seconds);
    if (seconds < 3600) return fmt::format("{}m{}s", seconds / 60, seconds % 60);
    return fmt::format("{}h{}m", seconds / 3600, seconds / 60 % 60);
}

}  // namespace penstock::observe

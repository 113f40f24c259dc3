#include "observe/text.hpp"

#include <fmt/format.h>

#include <penstock/sdk/decode.hpp>

namespace penstock::observe {
namespace {

/// Controls, line separators, and the marks that reverse the direction of what follows. UTF-8 sorts
/// as its characters do.
bool steers(std::string_view character) {
    const auto within = [&](std::string_view first, std::string_view last) {
        return first <= character && character <= last;
    };
    return character < " " || within("\x7f", "\xc2\x9f") ||
           within("\xe2\x80\xa8", "\xe2\x80\xae") || within("\xe2\x81\xa6", "\xe2\x81\xa9");
}

/// The length of the character that starts `text`, or 0 if it is malformed or steers.
std::size_t harmless_length(std::string_view text) {
    const bool ascii = static_cast<unsigned char>(text.front()) < 0x80;
    const std::size_t length = ascii ? 1 : detail::utf8_length(text);
    return steers(text.substr(0, length)) ? 0 : length;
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

#include "core/commit_metadata.hpp"

#include <absl/crc/crc32c.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <bit>
#include <limits>

namespace penstock::core {
namespace {

constexpr std::string_view prefix = "penstock1:";
constexpr std::size_t checksum_size = 8;

/// Writes numbers from 1 up in Elias's gamma code, so that short runs cost two or three bits.
class GammaWriter {
public:
    static std::size_t cost(std::uint64_t number) { return 2 * std::bit_width(number) - 1; }

    [[nodiscard]] std::size_t bits() const { return bits_; }
    [[nodiscard]] const std::string& bytes() const { return bytes_; }

    void write(std::uint64_t number) {
        for (auto bit = cost(number); bit-- > 0; ++bits_) {
            if (bits_ % 8 == 0) bytes_ += '\0';
            if (bit < 64 && (number >> bit & 1) != 0) {
                bytes_.back() = static_cast<char>(bytes_.back() | 0x80 >> bits_ % 8);
            }
        }
    }

private:
    std::string bytes_;
    std::size_t bits_ = 0;
};

class GammaReader {
public:
    explicit GammaReader(std::string_view bytes) : bytes_{bytes} {}

    /// 0 if no whole number is left.
    std::uint64_t read() {
        std::size_t zeros = 0;
        while (left() > 0 && !peek()) ++zeros, ++position_;
        if (zeros > 63 || left() <= zeros) return 0;
        std::uint64_t number = 0;
        for (std::size_t i = 0; i <= zeros; ++i, ++position_)
            number = number * 2 + (peek() ? 1 : 0);
        return number;
    }

private:
    [[nodiscard]] std::size_t left() const { return bytes_.size() * 8 - position_; }
    [[nodiscard]] bool peek() const { return (bytes_[position_ / 8] & 0x80 >> position_ % 8) != 0; }

    std::string_view bytes_;
    std::size_t position_ = 0;
};

/// Covers the offset too, which ties the text to the commit that it was written for.
std::string checksum(std::int64_t offset, std::string_view body) {
    const auto crc = absl::ComputeCrc32c(absl::StrCat(offset, ":", body));
    return absl::StrCat(absl::Hex(static_cast<std::uint32_t>(crc), absl::kZeroPad8));
}

/// Epochs and timestamps start at -1, and the code at 1.
std::uint64_t shifted(std::int64_t value) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(value, -1)) + 2;
}

template <typename Integer>
std::optional<Integer> unshifted(std::uint64_t number) {
    if (number == 0 || number > shifted(std::numeric_limits<Integer>::max())) return std::nullopt;
    return static_cast<Integer>(number - 2);
}

}  // namespace

std::string encode_metadata(const Checkpoint& checkpoint, std::size_t limit) {
    const std::size_t frame = prefix.size() + checksum_size;
    const std::size_t characters = std::clamp(limit, frame, max_metadata_size) - frame;
    const std::size_t room = characters * 3 / 4 * 8;

    GammaWriter writer;
    writer.write(shifted(checkpoint.newest.leader_epoch));
    writer.write(shifted(checkpoint.newest.timestamp));
    // Counted from just below the offset, since the first range may begin right at it.
    const std::int64_t origin = checkpoint.offset - 1;
    std::int64_t end = origin;
    for (const Range& range : checkpoint.finished) {
        const auto gap = static_cast<std::uint64_t>(range.begin - end);
        const auto length = static_cast<std::uint64_t>(range.end - range.begin);
        if (writer.bits() + GammaWriter::cost(gap) + GammaWriter::cost(length) > room) break;
        writer.write(gap);
        writer.write(length);
        end = range.end;
    }
    if (end == origin) return {};
    const std::string body = absl::WebSafeBase64Escape(writer.bytes());
    return absl::StrCat(prefix, checksum(checkpoint.offset, body), body);
}

std::optional<Checkpoint> decode_metadata(std::int64_t offset, std::string_view metadata) {
    Checkpoint checkpoint{.offset = offset};
    if (metadata.empty()) return checkpoint;
    if (offset < 0 || metadata.size() > max_metadata_size) return std::nullopt;
    if (!absl::ConsumePrefix(&metadata, prefix)) return std::nullopt;
    const auto body = metadata.substr(std::min(checksum_size, metadata.size()));
    std::string bytes;
    if (!metadata.starts_with(checksum(offset, body)) ||
        !absl::WebSafeBase64Unescape(body, &bytes)) {
        return std::nullopt;
    }

    GammaReader reader{bytes};
    const auto leader_epoch = unshifted<std::int32_t>(reader.read());
    const auto timestamp = unshifted<std::int64_t>(reader.read());
    if (!leader_epoch || !timestamp) return std::nullopt;
    checkpoint.newest = {*leader_epoch, *timestamp};
    Range range{.end = offset - 1};
    while (const auto gap = reader.read()) {
        const auto length = reader.read();
        if (length == 0 || __builtin_add_overflow(range.end, gap, &range.begin) ||
            __builtin_add_overflow(range.begin, length, &range.end)) {
            return std::nullopt;
        }
        checkpoint.finished.push_back(range);
    }
    return checkpoint;
}

}  // namespace penstock::core

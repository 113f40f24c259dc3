#include <absl/crc/crc32c.h>
#include <absl/strings/escaping.h>

#include <limits>

#include "unit/core/notation.hpp"
#include "unit/core/property.hpp"

namespace penstock::core {
namespace {

/// The example in docs/commit-metadata.md. Brokers hold text like it, so it may never change.
constexpr std::string_view sample = "penstock1:6ca2f981EgAAAAABi8_laAJPAvAZAA";
const Checkpoint sample_checkpoint{
    100, {{101, 104}, {105, 106}, {200, 300}}, {7, 1'700'000'000'000}};

/// Text for offset 100 with a right checksum, whatever the body.
std::string sealed(const std::string& body) {
    const auto crc = static_cast<std::uint32_t>(absl::ComputeCrc32c("100:" + body));
    return absl::StrCat("penstock1:", absl::Hex(crc, absl::kZeroPad8), body);
}

std::string sealed_bits(std::string_view bits) {
    std::string bytes((bits.size() + 7) / 8, '\0');
    for (std::size_t i = 0; i < bits.size(); ++i) {
        if (bits[i] == '1') bytes[i / 8] = static_cast<char>(bytes[i / 8] | 0x80 >> i % 8);
    }
    return sealed(absl::WebSafeBase64Escape(bytes));
}

std::string power_of_two(std::size_t exponent) {
    return std::string(exponent, '0') + '1' + std::string(exponent, '0');
}

TEST(Metadata, VersionOneIsFixed) {
    EXPECT_EQ(encode_metadata(sample_checkpoint), sample);
    EXPECT_EQ(decode_metadata(100, sample), sample_checkpoint);
}

TEST(Metadata, IsEmptyWithNoRanges) {
    EXPECT_EQ(encode_metadata({.offset = 5, .newest = {1, 2}}), "");
    EXPECT_EQ(decode_metadata(5, ""), Checkpoint{.offset = 5});
}

TEST(Metadata, CarriesTheLargestNumbers) {
    constexpr auto most = std::numeric_limits<std::int64_t>::max();
    const Checkpoint checkpoint{0, {{0, 1}, {2, most}}, {std::numeric_limits<int>::max(), most}};
    EXPECT_EQ(decode_metadata(0, encode_metadata(checkpoint)), checkpoint);
}

TEST(Metadata, RefusesTextThatIsForeignNewerOrForAnotherOffset) {
    EXPECT_FALSE(decode_metadata(100, R"({"owner":"another client"})"));
    EXPECT_FALSE(decode_metadata(100, std::string{sample}.replace(8, 1, "2")));
    for (const int offset : {-1, 10, 99, 101}) EXPECT_FALSE(decode_metadata(offset, sample));
}

TEST(Metadata, RefusesTextThatIsCutExtendedOrAltered) {
    EXPECT_FALSE(decode_metadata(100, std::string{sample} + "A"));
    for (std::size_t i = 0; i < sample.size(); ++i) {
        EXPECT_FALSE(decode_metadata(100, sample.substr(0, std::max<std::size_t>(i, 1))));
        for (int bit = 0; bit < 8; ++bit) {
            std::string altered{sample};
            altered[i] = static_cast<char>(altered[i] ^ 1 << bit);
            EXPECT_FALSE(decode_metadata(100, altered)) << altered;
        }
    }
}

TEST(Metadata, RefusesNonsenseUnderARightChecksum) {
    ASSERT_EQ(show(decode_metadata(100, sealed_bits("1111")).value()), "100 +100..101");
    EXPECT_FALSE(decode_metadata(100, sealed("")));
    EXPECT_FALSE(decode_metadata(100, sealed("not*base64")));
    EXPECT_FALSE(decode_metadata(100, sealed(std::string(max_metadata_size, '_'))));
    // No timestamp; no length; then an epoch, a gap and a length that are too large.
    for (const std::string& bits : {std::string{"1"}, std::string{"111"}, power_of_two(32) + "111",
                                    "11" + power_of_two(63) + "1", "111" + power_of_two(63)}) {
        EXPECT_FALSE(decode_metadata(100, sealed_bits(bits))) << bits;
    }
}

TEST(Metadata, KeepsAsManyOfTheLowestRangesAsFit) {
    expect_property([](const Steps& runs, std::uint32_t offset, std::uint8_t limit) {
        Checkpoint whole{.offset = offset, .newest = {3, offset}};
        std::int64_t end = whole.offset - 1;
        for (const auto& [gap, length] : runs) {
            end = whole.finished.emplace_back(end + 1 + gap, end + 2 + gap + length).end;
        }
        RC_ASSERT(runs.empty() || decode_metadata(offset, encode_metadata(whole)) == whole);

        const std::string metadata = encode_metadata(whole, limit);
        const std::vector<Range> kept = decode_metadata(offset, metadata).value().finished;
        RC_ASSERT(metadata.size() <= limit);
        RC_ASSERT(std::ranges::mismatch(kept, whole.finished).in1 == kept.end());
        if (kept.size() == runs.size()) return;
        whole.finished.resize(kept.size() + 1);
        RC_ASSERT(encode_metadata(whole).size() > limit);
    });
}

}  // namespace
}  // namespace penstock::core

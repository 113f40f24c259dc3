#include <absl/crc/crc32c.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <limits>

#include "core/commit_metadata.hpp"
#include "fuzzing.hpp"

namespace penstock::fuzz {
namespace {

/// Puts a true checksum on any bytes, since a fuzzer would never guess one.
std::string sealed(std::int64_t offset, std::string_view bytes) {
    const auto body = absl::WebSafeBase64Escape(bytes);
    const auto crc =
        static_cast<std::uint32_t>(absl::ComputeCrc32c(absl::StrCat(offset, ":", body)));
    return absl::StrCat("penstock1:", absl::Hex(crc, absl::kZeroPad8), body);
}

void check(std::int64_t offset, std::string_view metadata, std::size_t limit) {
    const auto checkpoint = core::decode_metadata(offset, metadata);
    if (!checkpoint || checkpoint->finished.empty()) return;
    std::int64_t end = offset - 1;
    for (const auto& range : checkpoint->finished) {
        require(end < range.begin && range.begin < range.end, "ranges ascend and do not touch");
        end = range.end;
    }
    require(core::decode_metadata(offset, core::encode_metadata(*checkpoint)) == checkpoint,
            "what was read can be written and read again");

    const auto shorter = core::encode_metadata(*checkpoint, limit);
    const auto kept = core::decode_metadata(offset, shorter);
    require(shorter.size() <= limit && kept, "a shorter text fits, and can be read");
    require(std::ranges::mismatch(kept->finished, checkpoint->finished).in1 == kept->finished.end(),
            "only the highest ranges are forgotten");
}

}  // namespace
}  // namespace penstock::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace penstock::fuzz;
    // If the format's frame changed, nothing below would reach the decoder.
    static const bool seal_fits = penstock::core::decode_metadata(0, sealed(0, "\xF0")).has_value();
    require(seal_fits, "sealed text is accepted");

    const auto text = text_of(data, size);
    for (const std::int64_t offset : {0L, 1000L, std::numeric_limits<std::int64_t>::max() - 1000}) {
        check(offset, text, size);
        check(offset, sealed(offset, text), size);
    }
    return 0;
}

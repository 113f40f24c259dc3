#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <penstock/plugin.hpp>
#include <string_view>

namespace jsonl {

/// How every line begins.
inline constexpr std::string_view line_start = R"({"topic":")";

/// Records as lines of JSON, in one buffer that is used again for each batch.
///
/// Room for the worst case is made once for each record, so no write checks a bound.
class LineBuffer {
public:
    void append(const penstock::Record& record);
    void clear() { end_ = memory_.get(); }
    [[nodiscard]] std::string_view text() const { return {memory_.get(), end_}; }

private:
    void make_room(const penstock::Record& record);
    void put(std::string_view text);
    void put(std::int64_t number);
    void put_escaped(std::string_view text);
    void put_escape(char c);
    /// `"name":` and text or null; or `"name_base64":` if the bytes are not text.
    void put_field(std::string_view name, std::string_view bytes);

    std::unique_ptr<char[]> memory_;
    std::size_t capacity_ = 0;
    char* end_ = nullptr;
};

}  // namespace jsonl

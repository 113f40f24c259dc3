#include "line_buffer.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

namespace jsonl {
namespace {

using Word = std::uint64_t;

constexpr Word each_byte(unsigned char byte) { return 0x0101010101010101ULL * byte; }

/// How many of `text`'s first eight bytes come before the first that needs an escape. A borrow can
/// set a false mark, but only after a true one.
std::size_t plain_prefix(std::string_view text) {
    static_assert(std::endian::native == std::endian::little);
    Word word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    const auto below = [](Word bytes, unsigned char limit) {
        return (bytes - each_byte(limit)) & ~bytes & each_byte(0x80);
    };
    const Word marks =
        below(word, ' ') | below(word ^ each_byte('"'), 1) | below(word ^ each_byte('\\'), 1);
    return static_cast<std::size_t>(std::countr_zero(marks)) / 8;
}

bool needs_escape(char c) { return static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\'; }

}  // namespace

void LineBuffer::make_room(const penstock::Record& record) {
    constexpr std::size_t longest_escape = 6;
    std::size_t needed = text().size() + 256;
    needed +=
        longest_escape * (record.topic().size() + record.key().size() + record.value().size());
    for (const auto [name, value] : record.headers()) {
        needed += 64 + longest_escape * (name.size() + value.size());
    }
    if (needed <= capacity_) return;
    capacity_ = std::max(needed, 2 * capacity_);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    end_ = std::ranges::copy(text(), larger.get()).out;
    memory_ = std::move(larger);
}

inline void LineBuffer::put(std::string_view text) {
    std::memcpy(end_, text.data(), text.size());
    end_ += text.size();
}

inline void LineBuffer::put(std::int64_t number) {
    end_ = std::to_chars(end_, end_ + 20, number).ptr;
}

void LineBuffer::put_escape(char c) {
    if (c == '"') return put(R"(\")");
    if (c == '\\') return put(R"(\\)");
    if (c == '\n') return put(R"(\n)");
    if (c == '\t') return put(R"(\t)");
    if (c == '\r') return put(R"(\r)");
    put(c < 16 ? R"(\u000)" : R"(\u001)");
    *end_++ = "0123456789abcdef"[c & 15];
}

void LineBuffer::put_escaped(std::string_view text) {
    while (text.size() >= sizeof(Word)) {
        const std::size_t plain = plain_prefix(text);
        std::memcpy(end_, text.data(), sizeof(Word));
        end_ += plain;
        text.remove_prefix(plain);
        if (plain == sizeof(Word)) continue;
        put_escape(text.front());
        text.remove_prefix(1);
    }
    for (const char c : text) {
        if (needs_escape(c)) {
            put_escape(c);
        } else {
            *end_++ = c;
        }
    }
}

void LineBuffer::put_field(std::string_view name, std::string_view bytes) {
    put("\"");
    put(name);
    if (penstock::is_null(bytes)) return put(R"(":null)");
    if (penstock::is_utf8(bytes)) {
        put(R"(":")");
        put_escaped(bytes);
    } else {
        put(R"(_base64":")");
        put(absl::Base64Escape(bytes));
    }
    put("\"");
}

void LineBuffer::append(const penstock::Record& record) {
    make_room(record);
    put(line_start);
    put_escaped(record.topic());
    put(R"(","partition":)");
    put(record.partition());
    put(R"(,"offset":)");
    put(record.offset());
    put(R"(,"timestamp":)");
    put(record.timestamp());
    put(",");
    put_field("key", record.key());
    put(",");
    put_field("value", record.value());
    put(R"(,"headers":[)");
    for (const auto [name, value] : record.headers()) {
        put(end_[-1] == '[' ? "{" : ",{");
        put_field("name", name);
        put(",");
        put_field("value", value);
        put("}");
    }
    put("]}\n");
}

}  // namespace jsonl

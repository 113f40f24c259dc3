#include "rows.hpp"

#include <arpa/inet.h>

#include <cstdint>

namespace postgres {
namespace {

constexpr std::int32_t text_oid = 25;

void append_int32(std::string& bytes, std::int64_t number) {
    const std::uint32_t big_endian = htonl(static_cast<std::uint32_t>(number));
    bytes.append(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
}

char* put_escaped(char* out, std::string_view text) {
    for (const char c : text) {
        if (c == '\\' || c == '\t' || c == '\n' || c == '\r') [[unlikely]] {
            *out++ = '\\';
            *out++ = c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
        } else {
            *out++ = c;
        }
    }
    return out;
}

}  // namespace

void Rows::reset(std::size_t width) {
    width_ = width;
    text_.clear();
    cells_.clear();
}

void Rows::add(std::string_view text) {
    cells_.push_back({text_.size(), text.data() == nullptr ? -1 : std::ssize(text)});
    text_ += text;
}

std::string_view Rows::as_copy() {
    const std::size_t most = 2 * text_.size() + 3 * cells_.size();
    if (copy_.size() < most) copy_.resize(most);
    char* out = copy_.data();
    std::size_t column = 0;
    for (const Cell& cell : cells_) {
        if (cell.size < 0) {
            *out++ = '\\';
            *out++ = 'N';
        } else {
            out = put_escaped(out, text(cell));
        }
        if (++column == width_) column = 0;
        *out++ = column == 0 ? '\n' : '\t';
    }
    return {copy_.data(), out};
}

std::vector<std::string> Rows::as_arrays() const {
    const auto rows = static_cast<std::int32_t>(cells_.size() / width_);
    std::vector<std::string> arrays(width_);
    for (std::size_t column = 0; column < width_; ++column) {
        std::string& array = arrays[column];
        // One dimension, nulls allowed, the type, the length, and the first index.
        for (const std::int32_t word : {1, 1, text_oid, rows, 1}) append_int32(array, word);
        for (std::size_t i = column; i < cells_.size(); i += width_) {
            append_int32(array, cells_[i].size);
            if (cells_[i].size > 0) array += text(cells_[i]);
        }
    }
    return arrays;
}

}  // namespace postgres

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace postgres {

/// Values as PostgreSQL's text, row after row, in buffers that are used again for each batch.
class Rows {
public:
    void reset(std::size_t width);
    /// Adds the next cell, which is NULL if `text` has no data.
    void add(std::string_view text);
    void drop_last_row() { cells_.resize(cells_.size() - width_); }
    [[nodiscard]] bool empty() const { return cells_.empty(); }

    /// In COPY's text format. Valid until the next call.
    std::string_view as_copy();
    /// A `text[]` for each column, in binary form.
    [[nodiscard]] std::vector<std::string> as_arrays() const;

private:
    struct Cell {
        std::size_t start = 0;
        /// -1 for NULL.
        std::ptrdiff_t size = -1;
    };

    [[nodiscard]] std::string_view text(const Cell& cell) const {
        return {text_.data() + cell.start, static_cast<std::size_t>(cell.size)};
    }

    std::size_t width_ = 0;
    std::string text_;
    std::vector<Cell> cells_;
    std::string copy_;
};

}  // namespace postgres

#pragma once

#include <penstock/plugin.hpp>
#include <span>
#include <string>
#include <string_view>

#include "document.hpp"
#include "rows.hpp"
#include "table.hpp"

namespace postgres {

/// What one batch does to the table.
///
/// Invariant: applying `deleted` and then `written` ends as applying the records in order would,
/// since `written` leaves out each record that a tombstone of its key follows.
class Changes {
public:
    /// Throws `penstock::Undecodable` if some record can be no row.
    void read(const penstock::Batch& batch, const Table& table);

    Rows deleted;
    Rows written;

private:
    void add(Rows& rows, const penstock::Record& record, std::span<const Field> fields);
    /// Valid until the next call.
    std::string_view text_of(const penstock::Record& record, const Field& field);
    std::string_view text_of(std::int64_t number);

    Document document_;
    std::string scratch_;
};

}  // namespace postgres

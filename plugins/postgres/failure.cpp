#include "failure.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace postgres {
namespace {

using enum Failure::Kind;

struct Meaning {
    /// An SQLSTATE, or the start of one.
    std::string_view code;
    Failure::Kind kind;
    std::string_view words;
};

/// The first that matches counts. What is not known to be a row's fault is not blamed on one.
constexpr auto meanings = std::to_array<Meaning>({
    {"08", Disconnected, "the connection failed"},
    {"21000", Data, "two rows are one to the table"},
    {"22001", Data, "a value is too long for its column"},
    {"22003", Data, "a number is out of its column's range"},
    {"22007", Data, "a date or time is malformed"},
    {"22008", Data, "a date or time is out of range"},
    {"22021", Data, "text is not UTF-8, or holds a NUL"},
    {"22", Data, "a value does not suit its column's type"},
    {"23502", Data, "a null in a column that forbids it"},
    {"23503", Data, "a foreign key is violated"},
    {"23505", Data, "a unique constraint is violated"},
    {"23", Data, "a constraint is violated"},
    {"25006", Unavailable, "the database is read-only"},
    {"3F000", Unavailable, "the schema does not exist"},
    {"40", Contention, "a deadlock or a serialization failure"},
    {"42501", Unavailable, "permission denied"},
    {"42703", Unavailable, "a column does not exist"},
    {"42P01", Unavailable, "the table does not exist"},
    {"42P10", Unavailable, "no unique index has just the columns of `conflict`"},
    {"44", Data, "a view's check option is violated"},
    {"53", Unavailable, "the server is out of disk, memory or connections"},
    {"54", Data, "a value is too large or too deeply nested"},
    {"55P03", Unavailable, "a lock is not available"},
    {"57014", Unavailable, "the statement timed out, or was cancelled"},
    {"57", Disconnected, "the server ended the session"},
    {"P0", Raised, "a trigger raised an exception"},
    {"", Unavailable, "the statement failed; see the server's log"},
});

}  // namespace

Failure Failure::of(const PGresult* error) {
    const char* state = PQresultErrorField(error, PG_DIAG_SQLSTATE);
    if (state == nullptr) return lost();
    const std::string_view code = state;
    const char* column = PQresultErrorField(error, PG_DIAG_COLUMN_NAME);
    const char* constraint = PQresultErrorField(error, PG_DIAG_CONSTRAINT_NAME);

    Meaning meaning = *std::ranges::find_if(
        meanings, [&](const Meaning& each) { return code.starts_with(each.code); });
    // It has the code of a failed check, but is a missing table: next month's, say.
    if (code == "23514" && constraint == nullptr) {
        meaning = {code, Unavailable, "the table has no partition for a row"};
    }
    std::string reason = absl::StrCat("PostgreSQL error ", code, ": ", meaning.words);
    if (column != nullptr) absl::StrAppend(&reason, " (column ", column, ")");
    if (constraint != nullptr) absl::StrAppend(&reason, " (constraint ", constraint, ")");
    return {meaning.kind, reason};
}

Failure Failure::of(const PGconn* session) {
    std::string_view message = PQerrorMessage(session);
    message = message.substr(0, message.find('\n'));
    // What libpq quotes is from the DSN, where a stray @ or / makes part of a password the host.
    std::string reason = "cannot connect to PostgreSQL: ";
    bool inside = false;
    for (const std::string_view part : absl::StrSplit(message, '"')) {
        reason += std::exchange(inside, !inside) ? "\"...\"" : part;
    }
    return {Unavailable, reason};
}

}  // namespace postgres

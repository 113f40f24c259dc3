#pragma once

#include <libpq-fe.h>

#include <stdexcept>
#include <string>

namespace postgres {

/// Why a write failed, in words that quote no record.
class Failure : public std::runtime_error {
public:
    enum class Kind {
        /// Some row can never be stored.
        Data,
        /// A trigger raised an exception of its own, which may mean anything.
        Raised,
        /// Another transaction got in the way.
        Contention,
        /// There is no connection any more.
        Disconnected,
        /// The server or the table is at fault.
        Unavailable,
    };

    Failure(Kind what_kind, const std::string& reason) : runtime_error{reason}, kind{what_kind} {}

    /// PostgreSQL's messages quote values, so this takes only the code and the names of objects.
    static Failure of(const PGresult* error);
    /// For a session that could not be opened.
    static Failure of(const PGconn* session);
    static Failure lost() { return {Kind::Disconnected, "the connection to PostgreSQL was lost"}; }

    Kind kind;
};

}  // namespace postgres

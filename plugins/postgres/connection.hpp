#pragma once

#include <libpq-fe.h>

#include <future>
#include <memory>
#include <penstock/plugin.hpp>
#include <span>
#include <string>
#include <string_view>

namespace postgres {

struct Destroyer {
    void operator()(PGresult* result) const { PQclear(result); }
    void operator()(PGconn* session) const { PQfinish(session); }
};

using Result = std::unique_ptr<PGresult, Destroyer>;

/// One worker's session with the server. Each member throws `Failure`.
///
/// Invariant: no wait outlasts its call, whatever the server does. A wait that is cut short closes
/// the session, and so rolls back its transaction.
class Connection {
public:
    explicit Connection(std::string dsn) : dsn_{std::move(dsn)} {}

    [[nodiscard]] bool is_open() const { return session_ != nullptr; }
    void open(const penstock::Context& call);
    void close() { session_.reset(); }

    /// Runs statements, and returns the result of the last.
    Result run(const std::string& sql, const penstock::Context& call);
    /// Runs one statement, whose parameters are in binary form.
    Result run(const std::string& sql, std::span<const std::string> parameters,
               const penstock::Context& call);
    /// Runs statements, of which the last is a `COPY ... FROM STDIN`.
    void copy(const std::string& sql, std::string_view data, const penstock::Context& call);
    /// Ends the transaction, if one is open.
    void roll_back(const penstock::Context& call);

private:
    using Session = std::unique_ptr<PGconn, Destroyer>;

    static Session connect(const std::string& dsn);
    Result results(const penstock::Context& call);
    void flush(const penstock::Context& call);
    void await(short events, const penstock::Context& call);
    void require(bool worked);

    std::string dsn_;
    Session session_;
    /// An attempt to connect, which may outlast the call that began it.
    std::future<Session> connecting_;
};

}  // namespace postgres

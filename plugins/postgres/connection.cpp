#include "connection.hpp"

#include <poll.h>

#include <array>
#include <chrono>
#include <thread>
#include <vector>

#include "failure.hpp"

namespace postgres {
namespace {

/// How often a wait checks whether its call was cancelled.
constexpr std::chrono::milliseconds glance{20};

Failure too_slow() { return {Failure::Kind::Unavailable, "PostgreSQL did not answer in time"}; }

}  // namespace

Connection::Session Connection::connect(const std::string& dsn) {
    // The DSN overrides what comes before it, and not what comes after.
    const std::array<const char*, 6> names{"connect_timeout", "fallback_application_name",
                                           "keepalives_idle", "dbname", "client_encoding"};
    const std::array<const char*, 6> values{"10", "penstock", "60", dsn.c_str(), "UTF8"};
    return Session{PQconnectdbParams(names.data(), values.data(), 1)};
}

/// On a thread, since libpq's non-blocking way still blocks on DNS, and never gives up on a silent
/// host for the next one in the DSN.
void Connection::open(const penstock::Context& call) {
    if (!connecting_.valid()) {
        std::packaged_task<Session()> attempt{[dsn = dsn_] { return connect(dsn); }};
        connecting_ = attempt.get_future();
        std::thread{std::move(attempt)}.detach();
    }
    while (connecting_.wait_for(glance) != std::future_status::ready) {
        if (call.cancelled()) throw too_slow();
    }
    Session session = connecting_.get();
    if (PQstatus(session.get()) != CONNECTION_OK) {
        throw Failure::of(session.get());
    }
    // Notices quote values, and by default go to standard error.
    PQsetNoticeProcessor(session.get(), [](void*, const char*) {}, nullptr);
    session_ = std::move(session);
    require(PQsetnonblocking(session_.get(), 1) == 0);
}

Result Connection::run(const std::string& sql, const penstock::Context& call) {
    require(PQsendQuery(session_.get(), sql.c_str()) == 1);
    return results(call);
}

Result Connection::run(const std::string& sql, std::span<const std::string> parameters,
                       const penstock::Context& call) {
    std::vector<const char*> values;
    std::vector<int> lengths;
    for (const std::string& parameter : parameters) {
        values.push_back(parameter.data());
        lengths.push_back(static_cast<int>(parameter.size()));
    }
    const std::vector<int> binary(parameters.size(), 1);
    require(PQsendQueryParams(session_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                              values.data(), lengths.data(), binary.data(), 0) == 1);
    return results(call);
}

void Connection::copy(const std::string& sql, std::string_view data,
                      const penstock::Context& call) {
    run(sql, call);
    // libpq's buffer grows to take it all, so neither of these has to be tried again.
    require(PQputCopyData(session_.get(), data.data(), static_cast<int>(data.size())) == 1);
    require(PQputCopyEnd(session_.get(), nullptr) == 1);
    results(call);
}

void Connection::roll_back(const penstock::Context& call) {
    if (is_open() && PQtransactionStatus(session_.get()) != PQTRANS_IDLE) run("ROLLBACK", call);
}

Result Connection::results(const penstock::Context& call) {
    flush(call);
    Result last;
    while (PQresultStatus(last.get()) != PGRES_COPY_IN) {
        while (PQisBusy(session_.get()) == 1) await(POLLIN, call);
        Result next{PQgetResult(session_.get())};
        if (!next) break;
        last = std::move(next);
    }
    if (PQresultStatus(last.get()) != PGRES_FATAL_ERROR) return last;
    require(PQstatus(session_.get()) == CONNECTION_OK);
    throw Failure::of(last.get());
}

void Connection::flush(const penstock::Context& call) {
    while (const int unsent = PQflush(session_.get())) {
        require(unsent == 1);
        await(POLLIN | POLLOUT, call);
    }
}

void Connection::await(short events, const penstock::Context& call) {
    pollfd socket{.fd = PQsocket(session_.get()), .events = events};
    require(socket.fd >= 0);
    do {
        if (call.cancelled()) {
            close();
            throw too_slow();
        }
    } while (poll(&socket, 1, glance.count()) <= 0);
    require(PQconsumeInput(session_.get()) == 1);
}

void Connection::require(bool worked) {
    if (worked) return;
    close();
    throw Failure::lost();
}

}  // namespace postgres

#pragma once

#include <penstock/record.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/time.hpp"

namespace penstock::core {

/// What a call made of one record.
enum class Verdict : std::uint8_t {
    /// The handler was not called, or has not failed this record of its batch.
    None,
    Done,
    Retry,
    Unavailable,
    Reject,
    /// An asynchronous handler kept the ticket, and will complete it later.
    Pending,
};

/// A record to produce: one that a handler emitted, or a dead letter.
struct Message {
    struct Header {
        std::string name;
        std::optional<std::string> value;
    };

    std::string topic;
    std::optional<std::string> key;
    std::optional<std::string> value;
    std::vector<Header> headers;
    /// Milliseconds since the Unix epoch; 0 for the time of sending.
    std::int64_t timestamp = 0;
};

/// The parts of an outcome that a plain success does without.
struct Report {
    std::string reason;
    /// The least time to wait before the next attempt.
    Duration retry_after{};
    /// Sent only if the verdict is `Done`. The record finishes when all are acknowledged.
    std::vector<Message> emitted;
};

/// The outcome for one record of a call.
struct Result {
    Verdict verdict = Verdict::None;
    std::unique_ptr<Report> report;

    Report& details() { return *(report ? report : report = std::make_unique<Report>()); }
};

/// Names one asynchronous call. Never reused, so a second completion cannot finish another record.
using Ticket = std::uint64_t;

/// Where asynchronous calls end. Safe on any thread, and outlives every handler.
class Completions {
public:
    virtual void complete(Ticket ticket, Result result) = 0;

protected:
    ~Completions() = default;
};

/// One call of a handler: a single record, or a batch.
struct Call {
    std::span<const penstock_record* const> records;
    /// One for each record. A verdict set here overrides the one that the call returns.
    std::span<Result> results;
    /// On `std::chrono::steady_clock`.
    Time deadline;
    /// For an asynchronous handler only.
    Completions* completions = nullptr;
    Ticket ticket = 0;
    /// The reason for the verdict that the call returns, if that is a failure.
    std::string reason;
    Duration retry_after{};
};

/// One worker's instance of a plugin. Never entered concurrently.
class Handler {
public:
    virtual ~Handler() = default;

    /// Returns the verdict on every record that has none of its own. From an asynchronous handler
    /// that is `Pending`; a record that it finished within the call has its own.
    virtual Verdict handle(Call& call) noexcept = 0;
};

/// Whether a call on this record can no longer finish it, because its partition was taken away
/// or moved. Safe on any thread while the record is valid. A call is cancelled when this holds or
/// its deadline has passed.
bool abandoned(const penstock_record& record);

}  // namespace penstock::core

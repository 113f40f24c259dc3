#pragma once

#include <penstock/abi.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <penstock/sdk/log.hpp>
#include <penstock/sdk/outcome.hpp>
#include <penstock/sdk/record.hpp>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace penstock {

using Deadline = std::chrono::steady_clock::time_point;

/// A record to produce. `emit` copies it. A key or value that is left out is null, and one taken
/// from a record stays null if it was.
struct Message {
    std::string_view topic{};
    std::string_view key{};
    std::string_view value{};
    std::vector<Header> headers{};
    /// Milliseconds since the Unix epoch; 0 for the time of sending.
    std::int64_t timestamp = 0;
};

namespace detail {

/// Calls `send` with the ABI's form of `message`.
void lend(const Message& message, const auto& send) {
    std::vector<penstock_header> headers;
    headers.reserve(message.headers.size());
    for (const auto& [name, value] : message.headers) {
        headers.push_back({bytes(name), bytes(value)});
    }
    const penstock_message raw{bytes(message.topic), bytes(message.key), bytes(message.value),
                               headers.data(),       headers.size(),     message.timestamp};
    send(&raw);
}

}  // namespace detail

/// The call that a blocking handler is in. Valid until `handle` returns, on its thread.
class Context {
public:
    Context(penstock_call& call, bool batch) : call_{call}, batch_{batch} {}
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    /// When the pipeline's `timeout` ends. Hand it to whatever you wait for.
    [[nodiscard]] Deadline deadline() const {
        return Deadline{std::chrono::nanoseconds{call_.deadline_ns}};
    }

    /// Whether to give up: the deadline has passed, or no record of the call can still be
    /// finished here, because its partition was taken away or moved.
    [[nodiscard]] bool cancelled() const {
        for (std::size_t i = 0; i < call_.count; ++i) {
            if (call_.host->cancelled(call_.records[i], call_.deadline_ns) == 0) return false;
        }
        return true;
    }

    [[nodiscard]] Log log() const { return {call_.host, call_.pipeline}; }

    /// Produces `message` if this call ends as done. The record then finishes only when the broker
    /// has acknowledged it.
    void emit(const Message& message) {
        if (batch_) throw std::logic_error{"a batch handler emits with batch.emit(index, message)"};
        detail::lend(message, [&](const auto* raw) { call_.host->emit(&call_, 0, raw); });
    }

private:
    penstock_call& call_;
    bool batch_;
};

/// The records of one call to a batch handler. Those of one key are in offset order.
class Batch : public detail::Row<const penstock_record*, &Record::from> {
public:
    explicit Batch(penstock_call& call) : Row{call.records, call.count}, call_{call} {}
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;

    /// Gives one record an outcome in place of the one that `handle` returns. Later records of its
    /// key will be delivered again, so skip them.
    void fail(std::size_t index, const Outcome& outcome) {
        const penstock_outcome raw = outcome.raw();
        call_.host->fail(&call_, index, &raw);
    }

    /// As `Context::cancelled`, for the record at `index` alone: a rebalance may take some of a
    /// batch's partitions, and leave others.
    [[nodiscard]] bool cancelled(std::size_t index) const {
        return call_.host->cancelled(&(*this)[index].raw(), call_.deadline_ns) != 0;
    }

    /// As `Context::emit`, for the record at `index`.
    void emit(std::size_t index, const Message& message) {
        detail::lend(message, [&](const auto* raw) { call_.host->emit(&call_, index, raw); });
    }

private:
    penstock_call& call_;
};

}  // namespace penstock

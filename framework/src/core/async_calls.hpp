#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <optional>

#include "core/record.hpp"

namespace penstock::core {

/// The asynchronous calls in flight.
///
/// Invariant: a call ends once, when it has both returned to its worker and been completed, in
/// either order; until then the handler may read its record. Owned by the polling thread.
class AsyncCalls {
public:
    struct Ended {
        Record* record;
        Result result;
    };

    [[nodiscard]] std::size_t size() const { return calls_.size(); }
    [[nodiscard]] Ticket next_ticket() const { return next_ticket_; }

    void begin(Record& record) { calls_.emplace(next_ticket_++, Entry{&record}); }

    /// The worker is done with it. Any verdict but `Pending` ends it there and then.
    std::optional<Ended> returned(Ticket ticket, Result result) {
        const auto call = calls_.find(ticket);
        call->second.returned = true;
        if (result.verdict != Verdict::Pending) call->second.result = std::move(result);
        return end_if_over(call);
    }

    [[nodiscard]] bool awaits(Ticket ticket) const {
        const auto call = calls_.find(ticket);
        return call != calls_.end() && call->second.result.verdict == Verdict::Pending;
    }

    /// Only if it `awaits` that ticket.
    std::optional<Ended> completed(Ticket ticket, Result result) {
        const auto call = calls_.find(ticket);
        call->second.result = std::move(result);
        return end_if_over(call);
    }

    [[nodiscard]] Time oldest() const {
        Time oldest = never;
        for (const auto& [ticket, call] : calls_) oldest = std::min(oldest, call.record->since);
        return oldest;
    }

private:
    struct Entry {
        Record* record;
        Result result{Verdict::Pending};
        bool returned = false;
    };
    using Table = absl::flat_hash_map<Ticket, Entry>;

    std::optional<Ended> end_if_over(Table::iterator call) {
        Entry& entry = call->second;
        if (!entry.returned || entry.result.verdict == Verdict::Pending) return std::nullopt;
        Ended ended{entry.record, std::move(entry.result)};
        calls_.erase(call);
        return ended;
    }

    Table calls_;
    Ticket next_ticket_ = 1;
};

}  // namespace penstock::core

#pragma once

#include <cstdint>
#include <optional>
#include <random>

#include "core/port.hpp"
#include "core/record.hpp"

namespace penstock::core {

/// Decides what becomes of a record that failed, and tells a bad record from a bad dependency.
///
/// Invariant: a record is condemned to the dead-letter topic only if it was rejected, or used its
/// attempts; and `Unavailable` uses one only if other calls worked on both sides of it. Owned by
/// the polling thread.
class FailurePolicy {
public:
    FailurePolicy(Context& context, std::uint64_t seed) : context_{context}, random_{seed} {}

    /// Notes a success of a call that began at `began`. True if it lets held records go.
    bool succeeded(Time began) {
        last_success_ = std::max(last_success_, began);
        return (unavailable_lanes_ > 0 || consecutive_letters_ > 0) && reset();
    }

    /// Forgets an outage and a run of dead letters. True if that lets held records go.
    bool reset();

    /// Notes the failure that `history` describes. Returns when to try the record again, or
    /// nothing if it is to be a dead letter.
    std::optional<Time> failed(History& history);
    /// Called as a backoff ends. True if the record is to be a dead letter after all.
    bool gives_up_on(History& history);
    /// When to send a refused dead letter again.
    Time resend_at(const History& history);

    /// Whether one more failure could make a dead letter of it.
    [[nodiscard]] bool on_last_attempt(const Record& record) const {
        return record.history &&
               record.history->attempts_used + 1 >= context_.options.retry.attempts;
    }

    /// During an outage, only one record starts at each `next_probe()`.
    [[nodiscard]] bool probing() const { return unavailable_lanes_ >= lanes_for_outage; }
    [[nodiscard]] Time next_probe() const { return next_probe_; }
    void probed();

    [[nodiscard]] bool suspended() const;

private:
    static constexpr std::size_t lanes_for_outage = 3;

    void note_unavailable(History& history);
    bool take_dead_letter();
    Duration backoff(std::uint32_t failures);

    Context& context_;
    std::mt19937_64 random_;
    Time last_success_ = Time::min();
    /// Lanes that have said `Unavailable` since the last success, and when the first did.
    std::size_t unavailable_lanes_ = 0;
    Time unavailable_since_;
    std::uint32_t probes_ = 0;
    Time next_probe_;
    std::size_t consecutive_letters_ = 0;
};

}  // namespace penstock::core

#include "core/failure_policy.hpp"

#include <algorithm>
#include <cmath>

namespace penstock::core {
namespace {

/// So that the end of an outage is noticed soon, however long it lasted.
constexpr Duration longest_probe_gap = std::chrono::seconds{5};
/// So that one absurd `Retry-After` cannot stop a pipeline for days.
constexpr Duration longest_retry_after = std::chrono::minutes{15};

}  // namespace

bool FailurePolicy::reset() {
    if (probing()) context_.port.report(Incident::OutageEnded, nullptr);
    const bool was_suspended = suspended();
    unavailable_lanes_ = consecutive_letters_ = 0;
    probes_ = 0;
    next_probe_ = {};
    return was_suspended;
}

std::optional<Time> FailurePolicy::failed(History& history) {
    const RetryOptions& retry = context_.options.retry;
    history.retry_after = std::min(history.retry_after, longest_retry_after);
    history.suspect = history.held = false;
    if (history.verdict == Verdict::Unavailable) {
        note_unavailable(history);
    } else {
        ++history.attempts_used;
        history.held =
            history.verdict == Verdict::Reject || history.attempts_used >= retry.attempts;
    }
    ++history.failures;
    history.failed_at = context_.now;

    if (history.held && take_dead_letter()) return std::nullopt;
    const Duration wait = history.held ? retry.max_backoff : backoff(history.failures);
    return context_.now + std::max(wait, history.retry_after);
}

bool FailurePolicy::gives_up_on(History& history) {
    if (!history.suspect || last_success_ <= history.failed_at) return false;
    ++history.attempts_used;
    // One failure between two successes is also what a brief outage looks like.
    return history.attempts_used >= context_.options.retry.attempts && history.failures > 1 &&
           take_dead_letter();
}

Time FailurePolicy::resend_at(const History& history) {
    return context_.now + backoff(history.refused_letters);
}

void FailurePolicy::probed() {
    next_probe_ = context_.now + std::min(backoff(++probes_), longest_probe_gap);
}

bool FailurePolicy::suspended() const {
    const auto& dead_letter = context_.options.dead_letter;
    return dead_letter && consecutive_letters_ >= dead_letter->max_consecutive;
}

void FailurePolicy::note_unavailable(History& history) {
    const bool first = history.failures == 0;
    history.suspect = !probing() && last_success_ > (first ? Time::min() : history.failed_at);

    const bool counted =
        unavailable_lanes_ > 0 && !first && history.failed_at >= unavailable_since_;
    if (unavailable_lanes_ == 0) unavailable_since_ = context_.now;
    if (!counted && ++unavailable_lanes_ == lanes_for_outage) {
        context_.port.report(Incident::OutageBegan, nullptr);
    }
    if (probing()) next_probe_ = std::max(next_probe_, context_.now + history.retry_after);
}

bool FailurePolicy::take_dead_letter() {
    if (!context_.options.dead_letter || suspended()) return false;
    ++consecutive_letters_;
    if (suspended()) context_.port.report(Incident::DeadLettersSuspended, nullptr);
    return true;
}

/// Doubles with each failure, and is spread by a fifth, within the configured bounds.
Duration FailurePolicy::backoff(std::uint32_t failures) {
    const RetryOptions& retry = context_.options.retry;
    const auto least = static_cast<double>(std::min(retry.backoff, retry.max_backoff).count());
    const auto most = static_cast<double>(retry.max_backoff.count());
    const double grown = std::ldexp(least, static_cast<int>(std::min(failures, 64U)) - 1);
    const double spread = 1 + static_cast<double>(random_() % 1024) / 4096;
    return Duration{std::llround(std::max(least, std::min(grown, most * 0.8) * spread))};
}

}  // namespace penstock::core

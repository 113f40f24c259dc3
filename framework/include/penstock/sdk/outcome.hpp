#pragma once

#include <penstock/abi.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <penstock/sdk/record.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

namespace penstock {

/// What a handler made of a record. See `done`, `retry`, `unavailable` and `reject`.
///
/// A reason appears in logs, status and dead letters, so keep payloads and secrets out of it.
class [[nodiscard]] Outcome {
public:
    explicit Outcome(penstock_code code) : code_{code} {}
    Outcome(penstock_code code, std::string_view reason, std::chrono::milliseconds after = {})
        : code_{code}, after_{after}, reason_{reason} {}

    [[nodiscard]] penstock_code code() const { return code_; }
    [[nodiscard]] bool is_done() const { return code_ == PENSTOCK_DONE; }
    [[nodiscard]] const std::string& reason() const { return reason_; }
    [[nodiscard]] std::chrono::milliseconds retry_after() const { return after_; }

    [[nodiscard]] penstock_outcome raw() const {
        return {code_, detail::bytes(reason_), after_.count()};
    }

private:
    penstock_code code_;
    std::chrono::milliseconds after_{};
    std::string reason_;
};

/// The record is finished, and the commit may pass it.
inline Outcome done() { return Outcome{PENSTOCK_DONE}; }

/// This record may work later. Uses an attempt.
inline Outcome retry(std::string_view why) { return {PENSTOCK_RETRY, why}; }

/// The dependency is down, through no fault of this record. Waits for at least `after`.
inline Outcome unavailable(std::string_view why,
                           std::chrono::duration<double, std::milli> after = {}) {
    // The wait often comes from a server's reply, so it may be any number at all.
    const double wait = after.count() > 0 ? std::ceil(std::min(after.count(), 1e15)) : 0;
    return {PENSTOCK_UNAVAILABLE, why, std::chrono::milliseconds{static_cast<std::int64_t>(wait)}};
}

/// This record will never work.
inline Outcome reject(std::string_view why) { return {PENSTOCK_REJECT, why}; }

/// The one exception that rejects a record. Every other is a retry.
class Undecodable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

/// The outcome for the exception that is being handled.
inline Outcome caught() {
    try {
        throw;
    } catch (const Undecodable& error) {
        return reject(error.what());
    } catch (const std::exception& error) {
        return retry(error.what());
    } catch (const std::string& text) {
        return retry(text);
    } catch (const char* text) {
        return retry(text);
    } catch (...) {
        return retry("it threw something that is not a std::exception");
    }
}

}  // namespace detail
}  // namespace penstock

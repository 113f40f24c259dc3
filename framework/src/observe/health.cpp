#include "observe/health.hpp"

#include "observe/text.hpp"

namespace penstock::observe {

using namespace std::chrono_literals;

std::optional<std::string> why_not_live(const Snapshots& consumers, core::Duration call_timeout,
                                        core::Time now) {
    for (const auto& consumer : consumers) {
        if (!consumer) continue;
        if (!consumer->fatal_error.empty()) {
            return "the consumer gave up: " + excerpt(consumer->fatal_error);
        }
        // A stop has its own deadline, and a kill would cost its last commit.
        if (consumer->stopping) continue;
        if (const auto silence = now - consumer->taken_at; silence > 30s) {
            return "the polling thread has been silent for " + spoken(silence);
        }
        const auto call = consumer->longest_call;
        if (call / 4 > call_timeout && call - call_timeout > 5s) {
            return "a call has run for " + spoken(call) + "; timeout is " + spoken(call_timeout);
        }
    }
    return {};
}

std::optional<std::string> why_not_ready(const Snapshots& consumers) {
    if (consumers.empty()) return "starting";
    for (const auto& consumer : consumers) {
        if (!consumer || !consumer->joined) return "has not joined its group";
        if (!consumer->fatal_error.empty()) return "the consumer gave up";
        if (consumer->stopping) return "stopping";
    }
    return {};
}

}  // namespace penstock::observe

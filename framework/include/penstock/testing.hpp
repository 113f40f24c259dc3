// Drives a handler through the real engine, with no broker. It works with any test framework.
// Link to penstock::runtime.
#pragma once

#include <penstock/runtime.h>

#include <cstdint>
#include <optional>
#include <penstock/plugin.hpp>
#include <penstock/sdk/embedded.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace penstock::testing {

using Bytes = std::optional<std::string>;

/// A record to give to a handler, or one that it emitted.
struct Sample {
    Bytes key{};
    Bytes value{};
    std::vector<std::pair<std::string, Bytes>> headers{};
    std::string topic = "test";
    std::int32_t partition = 0;
    /// By default, one past the sample before it in its partition.
    std::optional<std::int64_t> offset{};
    /// By default, now.
    std::int64_t timestamp = 0;
};

/// The outcome of a sample's last attempt; `None` if it never ran, or its call never ended.
enum class Verdict { None, Done, Retry, Unavailable, Reject };

struct Result {
    Verdict verdict = Verdict::None;
    std::uint32_t attempts = 0;
    std::string reason;
    std::vector<Sample> emitted;
};

struct Settings {
    /// YAML: the handler's `config`.
    std::string config{};
    /// YAML: keys of the pipeline, such as `retry: {attempts: 2}`.
    std::string pipeline{};
};

namespace detail {

inline penstock_bytes lend(const Bytes& bytes) {
    return bytes ? penstock::detail::bytes(*bytes) : penstock_bytes{};
}

inline Bytes copy(penstock_bytes bytes) {
    return bytes.data == nullptr ? Bytes{} : std::string{bytes.data, bytes.size};
}

inline void report(void* results, const penstock_fate* fate) noexcept {
    Result result{static_cast<Verdict>(fate->code), fate->attempts, *copy(fate->reason), {}};
    for (const auto& raw : std::span{fate->emitted, fate->emitted_count}) {
        Sample message{.key = copy(raw.key),
                       .value = copy(raw.value),
                       .topic = *copy(raw.topic),
                       .timestamp = raw.timestamp};
        for (const auto& header : std::span{raw.headers, raw.header_count}) {
            message.headers.emplace_back(*copy(header.name), copy(header.value));
        }
        result.emitted.push_back(std::move(message));
    }
    static_cast<std::vector<Result>*>(results)->push_back(std::move(result));
}

}  // namespace detail

/// Returns one result for each sample. Waits between attempts take no time, and a sample that is
/// rejected or out of attempts is set aside, so that the rest of its key runs. Throws `Error` if
/// the handler cannot start, a hook fails, or a completion is finished twice.
inline std::vector<Result> run(const penstock_plugin& plugin, const std::vector<Sample>& samples,
                               const Settings& settings = {}) {
    using penstock::detail::bytes;
    std::vector<std::vector<penstock_header>> headers;
    std::vector<penstock_sample> raw;
    headers.reserve(samples.size());
    for (const Sample& sample : samples) {
        auto& own = headers.emplace_back();
        for (const auto& [name, value] : sample.headers) {
            own.push_back({bytes(name), detail::lend(value)});
        }
        raw.push_back({{bytes(sample.topic), detail::lend(sample.key), detail::lend(sample.value),
                        own.data(), own.size(), sample.timestamp},
                       sample.partition,
                       sample.offset.value_or(-1)});
    }
    std::vector<Result> results;
    const penstock_trial trial{.size = sizeof trial,
                               .plugin = &plugin,
                               .config = settings.config.c_str(),
                               .pipeline = settings.pipeline.c_str(),
                               .samples = raw.data(),
                               .sample_count = raw.size(),
                               .report = detail::report,
                               .data = &results};
    if (penstock_trial_run(&trial) != 0) throw Error{penstock_last_error()};
    return results;
}

/// For a handler class.
template <typename Handler>
std::vector<Result> run(const std::vector<Sample>& samples, const Settings& settings = {}) {
    return run(describe<Handler>("handler", "test"), samples, settings);
}

}  // namespace penstock::testing

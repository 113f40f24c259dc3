#include "plugin/trial.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>
#include <fmt/format.h>
#include <penstock/runtime.h>

#include <span>

#include "embed/boundary.hpp"
#include "plugin/bytes.hpp"

namespace penstock::embed {
namespace {

std::string indented(const char* yaml, std::size_t columns) {
    const std::string margin(columns, ' ');
    return margin + absl::StrReplaceAll(yaml != nullptr ? yaml : "", {{"\n", '\n' + margin}});
}

/// The trial's YAML goes through the real parser, inside the least configuration that is valid.
config::Settings settings_for(const penstock_trial& trial) {
    constexpr auto frame = R"(kafka: {{brokers: "localhost:9092"}}
pipelines:
  test:
    group: test
    topics: [test]
    handler:
      plugin: handler
      config:
{}
{}
)";
    return config::parse(fmt::format(frame, indented(trial.config, 8), indented(trial.pipeline, 4)),
                         "settings", std::filesystem::current_path());
}

std::vector<plugin::Sample> samples_of(const penstock_trial& trial) {
    std::vector<plugin::Sample> samples;
    for (const auto& raw : std::span{trial.samples, trial.sample_count}) {
        samples.push_back({plugin::copy(raw.message), raw.partition});
        if (raw.message.timestamp == 0) samples.back().timestamp = absl::ToUnixMillis(absl::Now());
        if (raw.offset >= 0) samples.back().offset = raw.offset;
    }
    return samples;
}

penstock_code code_of(core::Verdict verdict) {
    switch (verdict) {
        case core::Verdict::Done:
            return PENSTOCK_DONE;
        case core::Verdict::Retry:
            return PENSTOCK_RETRY;
        case core::Verdict::Unavailable:
            return PENSTOCK_UNAVAILABLE;
        case core::Verdict::Reject:
            return PENSTOCK_REJECT;
        default:
            return 0;
    }
}

void report(const penstock_trial& trial, const plugin::Fate& fate) {
    using plugin::lend;
    std::vector<std::vector<penstock_header>> headers;
    std::vector<penstock_message> emitted;
    headers.reserve(fate.emitted.size());
    for (const core::Message& message : fate.emitted) {
        const auto& own = headers.emplace_back(lend(message.headers));
        emitted.push_back({lend(message.topic), lend(message.key), lend(message.value), own.data(),
                           own.size(), message.timestamp});
    }
    const penstock_fate raw{code_of(fate.verdict), fate.attempts, lend(fate.reason), emitted.data(),
                            emitted.size()};
    trial.report(trial.data, &raw);
}

int run(const penstock_trial& request) {
    check_size(request);
    const config::Settings settings = settings_for(request);
    start_logging(settings);
    const auto trial = plugin::run_trial(settings.pipelines.front(), settings.directory,
                                         samples_of(request), request.plugin);
    for (const auto& fate : trial.fates) report(request, fate);
    if (!trial.faults.empty()) throw std::runtime_error{absl::StrJoin(trial.faults, "\n")};
    return 0;
}

}  // namespace
}  // namespace penstock::embed

int penstock_trial_run(const penstock_trial* trial) {
    return penstock::embed::guarded(1, [&] { return penstock::embed::run(*trial); });
}

#pragma once

#include <gmock/gmock.h>

#include <penstock/plugin.hpp>
#include <penstock/sdk/embedded.hpp>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "plugin/plugin.hpp"
#include "plugin/trial.hpp"

namespace penstock::plugin {

using core::Verdict;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using namespace std::chrono_literals;

/// A pipeline whose plugin stands at `app.yaml:7:15`, and whose `config` at `app.yaml:8:15`.
inline config::Pipeline pipeline_with(const std::string& config = "{}",
                                      const std::string& plugin = "embedded") {
    const std::string yaml =
        "kafka: {brokers: 'localhost:9092'}\npipelines:\n  p:\n    group: g\n    topics: [t]\n"
        "    handler:\n      plugin: " +
        plugin + "\n      config: " + config + '\n';
    return config::parse(yaml, "app.yaml", "/etc/app").pipelines.front();
}

inline core::Options settled_by(const Plugin& plugin) {
    core::Options options;
    plugin.settle(options, 1);
    return options;
}

inline Sample sample(std::optional<std::string> key, std::optional<std::string> value) {
    return {{.key = std::move(key), .value = std::move(value)}};
}

template <typename Function>
Trial trial_of(Function function, const std::vector<Sample>& samples,
               const config::Pipeline& pipeline = pipeline_with()) {
    return run_trial(pipeline, {}, samples, handler("test", std::move(function)).get());
}

/// Each fate as its outcome, its attempts and any reason: `retry 5 why`.
inline std::vector<std::string> summary(const Trial& trial) {
    std::vector<std::string> lines;
    lines.reserve(trial.fates.size());
    for (const Fate& fate : trial.fates) {
        lines.push_back(std::string{name_of(fate.verdict)} + ' ' + std::to_string(fate.attempts) +
                        (fate.reason.empty() ? "" : ' ' + fate.reason));
    }
    return lines;
}

struct FakeControl final : core::Control {
    void submit(core::Command command, Answer) override { commands.push_back(std::move(command)); }
    void stop() override { stopped = true; }

    std::vector<core::Command> commands;
    bool stopped = false;
};

/// Why the plugin does not start; empty if it does.
inline std::string refusal(const config::Pipeline& pipeline,
                           const penstock_plugin* embedded = nullptr) try {
    FakeControl control;
    Plugin plugin{pipeline, {}, control, embedded};
    const auto instance = plugin.make_handler();
    return "";
} catch (const config::Error& error) {
    return error.what();
}

}  // namespace penstock::plugin

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.hpp"
#include "core/call.hpp"

struct penstock_plugin;

namespace penstock::plugin {

/// A record for a trial. With no topic it is of the pipeline's first.
struct Sample : core::Message {
    std::int32_t partition = 0;
    /// By default, one past the sample before it in its partition.
    std::optional<std::int64_t> offset;
};

/// What became of one sample.
struct Fate {
    /// As `orders/3@42`.
    std::string id;
    /// Of its last attempt. `None` if it never ran, and `Pending` if its call never ended.
    core::Verdict verdict = core::Verdict::None;
    std::uint32_t attempts = 0;
    std::string reason;
    std::vector<core::Message> emitted;
};

struct Trial {
    /// One for each sample, in their order.
    std::vector<Fate> fates;
    /// What the plugin did wrong that is no one record's outcome.
    std::vector<std::string> faults;
};

/// Runs a pipeline's plugin over `samples`, through the real engine, with no broker and on this
/// thread. Waits between attempts take no time. A record that is rejected or out of attempts is
/// set aside, even with no dead-letter topic, so the run ends and the rest of its key is tried.
/// Throws `config::Error`.
Trial run_trial(const config::Pipeline& pipeline, const std::filesystem::path& directory,
                std::span<const Sample> samples, const penstock_plugin* embedded = nullptr);

/// As a records file's `expect` and the report spell it.
std::string_view name_of(core::Verdict verdict);

}  // namespace penstock::plugin

#pragma once

#include <prometheus/metric_family.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "core/call.hpp"
#include "core/control.hpp"

struct penstock_plugin;

namespace penstock::plugin {

/// A partition that is about to be read.
struct Assigned {
    core::TopicPartition id;
    std::optional<std::int64_t> committed;
    /// Set by the hook, to start there whatever is committed.
    std::optional<std::int64_t> start;
};

enum class Purpose { Run, Validate };

/// One pipeline's plugin, with the object that its handlers share. It must outlive them.
class Plugin {
public:
    /// Loads the pipeline's plugin, or takes `embedded` in its place. Throws `config::Error`.
    Plugin(const config::Pipeline& pipeline, const std::filesystem::path& directory,
           core::Control& control, const penstock_plugin* embedded = nullptr,
           Purpose purpose = Purpose::Run);
    ~Plugin();

    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::string version() const;
    /// Sets the options that depend on the plugin. Where the pipeline gives no number, the plugin's
    /// own holds; a blocking handler with neither has one call on each core.
    void settle(core::Options& options, std::size_t cores) const;

    /// Throws `config::Error` if the handler's constructor fails or leaves a key unread.
    [[nodiscard]] std::unique_ptr<core::Handler> make_handler();

    /// The hooks may be called on any thread, and run one at a time. Each returns why it failed.
    [[nodiscard]] bool has_hooks() const;
    std::optional<std::string> on_assigned(std::span<Assigned> partitions);
    std::optional<std::string> on_revoked(std::span<const core::TopicPartition> partitions);
    std::optional<std::string> on_lost(std::span<const core::TopicPartition> partitions);

    /// The plugin's own counters and histograms, with no `pipeline` label. Safe on any thread.
    [[nodiscard]] std::vector<prometheus::MetricFamily> metrics() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace penstock::plugin

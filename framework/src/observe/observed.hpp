#pragma once

#include <prometheus/metric_family.h>

#include <memory>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "core/control.hpp"
#include "core/snapshot.hpp"

namespace penstock::observe {

/// A running pipeline, as metrics, status and the command line reach it. Safe on any thread; no
/// member waits for a polling thread.
class Observed : public core::Control {
public:
    /// With `options.shape` and `options.concurrency` as the plugin settled them.
    [[nodiscard]] virtual const config::Pipeline& settings() const = 0;
    [[nodiscard]] virtual std::string plugin_name() const = 0;
    [[nodiscard]] virtual std::string plugin_version() const = 0;
    [[nodiscard]] virtual std::size_t workers() const = 0;
    /// The latest of each consumer.
    [[nodiscard]] virtual std::vector<std::shared_ptr<const core::Snapshot>> snapshots() const = 0;
    [[nodiscard]] virtual std::vector<prometheus::MetricFamily> plugin_metrics() const = 0;

protected:
    ~Observed() = default;
};

}  // namespace penstock::observe

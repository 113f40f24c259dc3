#pragma once

#include <optional>
#include <string>

#include "observe/diagnosis.hpp"

namespace penstock::observe {

/// Why only a restart can help this pipeline, if so. Lag and outages never count: a restart would
/// add a rebalance to them.
std::optional<std::string> why_not_live(const Snapshots& consumers, core::Duration call_timeout,
                                        core::Time now);

/// Why this pipeline is not yet, or no longer, a member of its group. A rebalance does not count.
std::optional<std::string> why_not_ready(const Snapshots& consumers);

}  // namespace penstock::observe

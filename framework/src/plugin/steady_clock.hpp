#pragma once

#include "core/job.hpp"

namespace penstock::plugin {

/// The clock by which a plugin reads its deadlines, even where the engine's time is virtual.
struct SteadyClock final : core::Clock {
    [[nodiscard]] core::Time now() const override { return std::chrono::steady_clock::now(); }
};

}  // namespace penstock::plugin

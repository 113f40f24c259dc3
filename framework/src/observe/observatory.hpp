#pragma once

#include <memory>
#include <vector>

#include "config/settings.hpp"
#include "observe/observed.hpp"

namespace penstock::observe {

/// All that a worker shows of itself, for as long as this lives: the read-only HTTP endpoints, the
/// control socket, and the log lines that say why a partition is not advancing.
///
/// It runs on threads of its own, and never waits for a polling thread. The pipelines must outlive
/// it. Destroying it is quick, whatever its clients do.
class Observatory {
public:
    /// Throws `config::Error` if it cannot listen on an address that the settings name.
    Observatory(const config::Settings& settings, std::vector<Observed*> pipelines);
    ~Observatory();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace penstock::observe

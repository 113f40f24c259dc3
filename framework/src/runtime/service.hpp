#pragma once

#include <penstock/record.h>

#include <functional>
#include <memory>
#include <vector>

#include "config/settings.hpp"
#include "observe/observed.hpp"

struct penstock_plugin;

namespace penstock::runtime {

struct RunOptions {
    /// Stop once everything that was in the partitions at assignment is finished.
    bool until_end = false;
    /// Start with every partition paused.
    bool paused = false;
    /// Plugins linked into this program. A pipeline that names one gets it, not a built-in.
    std::vector<const penstock_plugin*> embedded;
    /// Sees each record as it is read, on a polling thread. It may change what the handler and
    /// a dead letter see, or return false to have the record count as finished with no call.
    std::function<bool(penstock_record&)> intercept;
};

/// How a run ended.
enum class Ending {
    Clean,
    /// A fatal error, or a last commit that was not confirmed. The log says which.
    Failed,
};

/// The pipelines of one configuration, from start to stop. It installs no signal handler and
/// opens no port.
class Service {
public:
    /// Loads the plugins and builds their handlers. Throws `config::Error`.
    Service(const config::Settings& settings, const RunOptions& options);
    /// What a stuck call or an unanswering broker still holds is left behind, not waited for.
    ~Service();

    /// Runs until stopped, and returns within `shutdown_timeout` of that. Call it once.
    Ending run();

    /// Safe on any thread.
    void stop();

    /// Valid for the life of the service.
    [[nodiscard]] std::vector<observe::Observed*> pipelines() const;

    /// False if `run` left threads behind, so the process should leave by `std::quick_exit`.
    [[nodiscard]] bool quiescent() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace penstock::runtime

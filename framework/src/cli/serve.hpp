#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include "cli/commands.hpp"
#include "runtime/service.hpp"

namespace penstock::cli {

/// Runs on a thread of its own beside the service, until it is told to stop.
using Companion = std::function<void(std::stop_token, std::span<observe::Observed* const>)>;

/// Runs a configuration as this process's one job: with its log, endpoints and control socket, and
/// until SIGTERM or SIGINT. `conclude` then turns the ending into the exit code. Whatever brokers
/// and plugins do, the process is gone `shutdown_timeout` after a stop began, or at a second
/// signal: so this may exit instead of returning. Call it before starting any thread.
Exit serve(const config::Settings& settings, const runtime::RunOptions& options,
           const Companion& companion = {},
           const std::function<Exit(runtime::Ending)>& conclude = {});

}  // namespace penstock::cli

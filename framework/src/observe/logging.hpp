#pragma once

#include "config/settings.hpp"

namespace penstock::observe {

/// Makes spdlog's default logger write to standard error, one line a message whatever the message
/// holds. A clone of it shows its name as the pipeline. Call it before other threads log.
void set_up_logging(const config::Log& log);

/// Logs the notices and warnings that reading the settings gave.
void log_remarks(const config::Settings& settings);

}  // namespace penstock::observe

#pragma once

#include "core/call.hpp"
#include "core/options.hpp"
#include "core/record.hpp"

namespace penstock::core {

/// The copy of a failed record that goes to the dead-letter topic: its key, value and headers,
/// and headers that say where it came from and why.
Message dead_letter(const Record& record, const Options& options);

}  // namespace penstock::core

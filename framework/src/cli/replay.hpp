#pragma once

#include "cli/commands.hpp"
#include "cli/letter_box.hpp"

namespace penstock::cli {

/// Runs the letters that are due through their pipeline's handler, as `serve` runs a worker.
Exit replay(config::Settings settings, const LetterBox& box);

}  // namespace penstock::cli

#include "cli/commands.hpp"

namespace penstock::cli {
Exit control(const ControlArguments&) { throw UsageError{"this command is not built yet"}; }
}  // namespace penstock::cli

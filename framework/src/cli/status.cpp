#include "cli/commands.hpp"

namespace penstock::cli {
Exit status(const StatusArguments&) { throw UsageError{"this command is not built yet"}; }
}  // namespace penstock::cli

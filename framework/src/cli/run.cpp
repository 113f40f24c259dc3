#include "cli/commands.hpp"

namespace penstock::cli {
Exit run(const RunArguments&) { throw UsageError{"this command is not built yet"}; }
}  // namespace penstock::cli

#include "cli/commands.hpp"

namespace penstock::cli {
Exit demo() { throw UsageError{"this command is not built yet"}; }
}  // namespace penstock::cli

#include "cli/commands.hpp"

namespace penstock::cli {
Exit test(const TestArguments&) { throw UsageError{"this command is not built yet"}; }
}  // namespace penstock::cli

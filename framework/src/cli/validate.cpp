#include "cli/commands.hpp"

namespace penstock::cli {
Exit validate(const ValidateArguments&) { throw UsageError{"this command is not built yet"}; }
}  // namespace penstock::cli

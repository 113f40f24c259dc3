#include "cli/commands.hpp"

namespace penstock::cli {
Exit list_dead_letters(const DeadLetterArguments&) {
    throw UsageError{"this command is not built yet"};
}
Exit replay_dead_letters(const DeadLetterArguments&) {
    throw UsageError{"this command is not built yet"};
}
}  // namespace penstock::cli

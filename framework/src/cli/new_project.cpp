#include "cli/commands.hpp"

namespace penstock::cli {
Exit new_project(const std::filesystem::path&) {
    throw UsageError{"this command is not built yet"};
}
}  // namespace penstock::cli

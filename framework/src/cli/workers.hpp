#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace penstock::cli {

/// The control sockets of this user's workers that fit the choice. Throws if there is none.
std::vector<std::filesystem::path> find_workers(const WorkerChoice& choice);

/// The same, for a command that needs exactly one.
std::filesystem::path find_worker(const WorkerChoice& choice);

/// What a worker holds of one kind: `pipeline` or `partition`.
std::vector<std::string> holdings(const std::filesystem::path& socket, const std::string& kind);

}  // namespace penstock::cli

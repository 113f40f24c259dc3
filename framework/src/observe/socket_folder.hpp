#pragma once

#include <filesystem>
#include <vector>

/// Where workers put their control sockets, and the command line finds them. Each is named for its
/// process: `1234.sock`, or `1234.2.sock` if a worker in another container has that name.
namespace penstock::observe {

/// `penstock-UID`, in `$XDG_RUNTIME_DIR` or else `/tmp`.
std::filesystem::path socket_folder();

/// The sockets on which workers listen. Throws if others can reach into the folder.
std::vector<std::filesystem::path> live_sockets();

/// Makes the folder, clears it of what dead workers left, and returns a free name for this
/// process. Throws if that fails, or if others can reach into the folder.
std::filesystem::path claim_socket();

/// The process that a socket is named for, or 0.
int pid_of(const std::filesystem::path& socket);

}  // namespace penstock::observe

#include "observe/socket_folder.hpp"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace penstock::observe {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_path = sizeof sockaddr_un::sun_path - 1;

/// The folder's mode is the access control, and in `/tmp` anyone might have made it first.
void require_private(const fs::path& folder) {
    struct stat facts{};
    if (lstat(folder.c_str(), &facts) != 0 || !S_ISDIR(facts.st_mode) ||
        facts.st_uid != geteuid() || (facts.st_mode & S_IRWXO) != 0) {
        throw std::runtime_error{folder.string() + " is not a folder private to this user"};
    }
    // Kubernetes opens a volume's folders to the pod's group whenever it mounts it.
    if ((facts.st_mode & S_IRWXG) != 0) fs::permissions(folder, fs::perms::owner_all);
}

/// A worker that is stopped or swamped still counts: only a refusal means that nobody listens.
bool listening(const fs::path& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.native().copy(address.sun_path, longest_path);
    const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const absl::Cleanup release = [probe] { close(probe); };
    return connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
           errno == EAGAIN;
}

/// A socket also refuses for a moment between `bind` and `listen`, so its process must be gone.
bool abandoned(const fs::path& path) {
    const int pid = pid_of(path);
    return pid > 0 && (pid == getpid() || kill(pid, 0) != 0) && !listening(path);
}

}  // namespace

fs::path socket_folder() {
    const char* runtime = std::getenv("XDG_RUNTIME_DIR");
    return fs::path{runtime != nullptr && *runtime != '\0' ? runtime : "/tmp"} /
           fmt::format("penstock-{}", geteuid());
}

std::vector<fs::path> live_sockets() {
    const auto folder = socket_folder();
    if (!fs::exists(folder)) return {};
    require_private(folder);
    std::vector<fs::path> live;
    for (const auto& entry : fs::directory_iterator{folder}) {
        if (listening(entry)) live.push_back(entry);
    }
    std::ranges::sort(live, {}, pid_of);
    return live;
}

fs::path claim_socket() {
    const auto folder = socket_folder();
    if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
        throw std::system_error{errno, std::generic_category(), folder};
    }
    require_private(folder);
    for (const auto& entry : fs::directory_iterator{folder}) {
        if (abandoned(entry)) unlink(entry.path().c_str());
    }

    auto path = folder / fmt::format("{}.sock", getpid());
    for (int copy = 2; fs::exists(path); ++copy) {
        path = folder / fmt::format("{}.{}.sock", getpid(), copy);
    }
    if (path.native().size() > longest_path) {
        throw std::runtime_error{fmt::format("{} is longer than the {} bytes that a socket allows",
                                             path.string(), longest_path)};
    }
    return path;
}

int pid_of(const fs::path& socket) {
    const auto name = socket.filename().string();
    int pid = 0;
    std::from_chars(name.data(), name.data() + name.size(), pid);
    return pid;
}

}  // namespace penstock::observe

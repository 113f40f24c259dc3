#pragma once

#include <filesystem>
#include <stop_token>

#include "observe/http.hpp"
#include "observe/report.hpp"

namespace penstock::observe {

/// The Unix socket through which the command line reads and steers this process. It is the only
/// way in for a command, and only this user can open it. The constructor throws on failure.
class ControlSocket {
public:
    explicit ControlSocket(const Pipelines& pipelines);
    ~ControlSocket();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
    /// Ends the waits of commands under way.
    std::stop_source closing_;
    HttpServer server_;
};

}  // namespace penstock::observe

// Alone in its file, so that the fuzzers can link another that stays off the disk.

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "config/limits.hpp"
#include "config/report.hpp"
#include "config/text.hpp"

namespace penstock::config {

std::string read_file(const std::filesystem::path& file) {
    std::ifstream stream{file, std::ios::binary};
    std::string bytes;
    for (std::array<char, 4096> block{}; bytes.size() <= limits::file_bytes && !stream.eof();) {
        stream.read(block.data(), block.size());
        if (!stream && !stream.eof()) {
            throw Invalid{"cannot be read: " + std::generic_category().message(errno)};
        }
        bytes.append(block.data(), stream.gcount());
    }
    return bytes;
}

}  // namespace penstock::config

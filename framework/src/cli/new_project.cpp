#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "cli/commands.hpp"
#include "plugin/loader.hpp"

namespace penstock::cli {
namespace {

namespace fs = std::filesystem;

/// The name goes into CMake, C++, YAML and a group id, and must mean nothing in any of them.
void check_name(const std::string& name) {
    const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
    if (name.empty() || name.size() > 64 || !absl::ascii_isalnum(name.front()) ||
        !std::ranges::all_of(name, allowed)) {
        throw UsageError{fmt::format(
            "{:?} cannot name a project: use up to 64 letters, digits, dashes and underscores, "
            "beginning with a letter or a digit",
            name)};
    }
}

void fill_in(const fs::path& from, const fs::path& to, const std::string& name,
             const fs::path& prefix) {
    std::ifstream input{from};
    const std::string text{std::istreambuf_iterator<char>{input}, {}};
    std::ofstream output{to};
    output << absl::StrReplaceAll(text, {{"@NAME@", name}, {"@PREFIX@", prefix.string()}});
    if (!input || !output.flush()) throw std::runtime_error{"cannot write " + to.string()};
}

}  // namespace

Exit new_project(const fs::path& name) {
    // An absolute path ends in a slash if it was given as `.` or `name/`.
    fs::path folder = fs::absolute(name.empty() ? "/" : name).lexically_normal();
    if (!folder.has_filename()) folder = folder.parent_path();
    check_name(folder.filename());
    if (fs::exists(folder) && (!fs::is_directory(folder) || !fs::is_empty(folder))) {
        throw UsageError{name.string() + " already exists; choose another name"};
    }

    const fs::path prefix = plugin::library_folder().parent_path();
    const fs::directory_iterator files{prefix / "share/penstock/template"};
    fs::create_directories(folder);
    for (const auto& file : files) {
        const fs::path file_name = file.path().filename();
        fill_in(file, folder / (file_name == "gitignore" ? ".gitignore" : file_name),
                folder.filename(), prefix);
    }
    fmt::println(
        "Wrote {0}. Its handler is in handler.cpp. To build and test it:\n\n"
        "  cd {0}\n"
        "  cmake -B build && cmake --build build && ctest --test-dir build",
        name.string());
    return Exit::Clean;
}

}  // namespace penstock::cli

#include "config/substitution.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cstdlib>

#include "config/limits.hpp"
#include "config/report.hpp"
#include "config/text.hpp"

namespace penstock::config {
namespace {

std::string expand(std::string_view text, const std::filesystem::path& directory,
                   std::size_t depth);

/// The length of `text` up to the brace that closes a reference, past any nested in it.
std::size_t reference_length(std::string_view text) {
    std::size_t open = 1;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '{') ++open;
        if (text[i] == '}' && --open == 0) return i;
    }
    throw Invalid{"this value has a ${ with no closing }; write $${ for the characters themselves"};
}

std::string file_contents(const std::filesystem::path& file) try {
    auto text = plain_text(read_file(file));
    // Editors and `echo` end a file with a newline, which is no part of a password.
    text.erase(text.find_last_not_of('\n') + 1);
    return text;
} catch (const Invalid& fault) {
    throw Invalid{absl::StrCat(file.string(), " ", fault.what())};
}

bool is_variable_name(std::string_view name) {
    return !name.empty() &&
           std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

std::string resolve(std::string_view reference, const std::filesystem::path& directory,
                    std::size_t depth) {
    if (absl::ConsumePrefix(&reference, "file:")) {
        return file_contents(directory / expand(reference, directory, depth + 1));
    }
    const auto divider = reference.find(":-");
    const std::string name{reference.substr(0, divider)};
    if (!is_variable_name(name)) {
        throw Invalid{
            "write ${VAR}, ${VAR:-default} or ${file:PATH}, or $${ for the characters themselves"};
    }
    const char* value = std::getenv(name.c_str());
    if (divider != std::string_view::npos && (value == nullptr || *value == '\0')) {
        return expand(reference.substr(divider + 2), directory, depth + 1);
    }
    if (value != nullptr) return value;
    throw Invalid{absl::StrCat("the environment variable ", name,
                               " is not set; set it, or write ${", name, ":-default}")};
}

std::string expand(std::string_view text, const std::filesystem::path& directory,
                   std::size_t depth) {
    if (depth > limits::depth) {
        throw Invalid{absl::StrCat("${...} is nested past the limit of ", limits::depth)};
    }
    std::string result;
    for (std::size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
        const auto before = text.substr(0, start);
        result += before;
        text.remove_prefix(start + 2);
        if (before.ends_with('$')) {
            result += '{';
            continue;
        }
        const auto length = reference_length(text);
        result += resolve(text.substr(0, length), directory, depth);
        text.remove_prefix(length + 1);
        if (result.size() > limits::file_bytes) {
            throw Invalid{absl::StrCat("this value expands past the limit of ",
                                       limits::file_bytes >> 20, " MiB")};
        }
    }
    return result.append(text);
}

}  // namespace

std::string substitute(std::string_view text, const std::filesystem::path& directory) {
    return expand(text, directory, 0);
}

}  // namespace penstock::config

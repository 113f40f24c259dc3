#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace penstock::config {

class Report;

/// Stops just past the limit, which `plain_text` then reports. Throws `Invalid`.
std::string read_file(const std::filesystem::path& file);

/// Undoes the ways in which editors save text: byte order marks, UTF-16, CRLF and CR. Throws
/// `Invalid` if it is not text or is past the limit.
std::string plain_text(std::string_view bytes);

/// The `plain_text` of a file of settings, with hints for what copying from a web page or a chat
/// leaves in it. Throws `Error`.
std::string settings_text(std::string_view bytes, const std::string& name, Report& report);

/// Absent if the bytes are not valid in that encoding, which has one of iconv's names.
std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding);

/// The items of a list that is written with commas, trimmed.
std::vector<std::string> split_list(std::string_view text);

}  // namespace penstock::config

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace penstock::config {

/// Replaces `${VAR}`, `${VAR:-default}` and `${file:PATH}`; `$${` stands for `${`. What a variable
/// or file holds is never read as syntax. Throws `Invalid`, with a whole sentence.
std::string substitute(std::string_view text, const std::filesystem::path& directory);

}  // namespace penstock::config

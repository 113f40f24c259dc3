#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Takes JSON apart without building a tree, so that each part keeps its exact text: a payload
/// written as JSON must reach the handler with its digits and its order unchanged.
namespace penstock::plugin::json_text {

/// Throws `std::invalid_argument` unless `text` is one JSON value. The message quotes none of it.
void check(std::string_view text, int deepest_nesting);

/// These take checked text, with no space around it.
std::vector<std::string_view> items(std::string_view array);
std::vector<std::pair<std::string, std::string_view>> members(std::string_view object);
std::string unquote(std::string_view string);

}  // namespace penstock::plugin::json_text

#include "config/pattern.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <regex.h>

#include <algorithm>
#include <vector>

#include "config/limits.hpp"
#include "config/report.hpp"

namespace penstock::config {
namespace {

[[noreturn]] void refuse(std::string_view why) {
    throw Invalid{absl::StrCat("must be a regular expression such as 'orders\\..*': ", why)};
}

char take(std::string_view& text) {
    if (text.empty()) refuse("it ends too soon");
    const char first = text.front();
    text.remove_prefix(1);
    return first;
}

/// What follows a backslash, as the members of a bracket expression.
std::string take_escape(std::string_view& text) {
    const char escaped = take(text);
    if (escaped == 'd') return "0-9";
    if (escaped == 'w') return "A-Za-z0-9_";
    if (!absl::StrContains("._-", escaped)) refuse(R"(the escapes are \. \- \_ \d and \w)");
    return {escaped};
}

/// What follows `[`. POSIX has no escapes there, and takes a dash literally only at an end.
std::string take_brackets(std::string_view& text) {
    std::string members;
    std::string dash;
    for (char next = take(text); next != ']'; next = take(text)) {
        if (next == '[') refuse("brackets cannot be nested");
        const auto member = next == '\\' ? take_escape(text) : std::string{next};
        (next == '\\' && member == "-" ? dash : members) += member;
    }
    if (members.empty() && dash.empty()) refuse("brackets are empty");
    return absl::StrCat("[", members, dash, "]");
}

std::string take_atom(std::string_view& text) {
    const char first = take(text);
    if (first == '[') return take_brackets(text);
    if (first == '\\') return absl::StrCat("[", take_escape(text), "]");
    if (absl::StrContains("*+?{", first)) refuse("a * + ? or { has nothing to repeat");
    if (absl::StrContains("^$", first)) refuse("it matches whole names, so needs no ^ or $");
    return {first};
}

struct Repeat {
    std::string_view text;
    /// How many copies the matcher makes of what is repeated.
    std::size_t copies = 1;
};

Repeat take_repeat(std::string_view& text) {
    if (text.empty() || !absl::StrContains("*+?{", text.front())) return {};
    Repeat repeat{text.substr(0, text.front() == '{' ? text.find('}') + 1 : 1), 2};
    if (text.front() == '{') {
        const auto bounds = absl::StripSuffix(absl::StripSuffix(repeat.text, "}"), ",");
        std::uint32_t most = 0;
        if (text.starts_with("{,") ||
            !absl::SimpleAtoi(bounds.substr(bounds.find_last_of("{,") + 1), &most)) {
            refuse("write a count as {2}, {2,} or {2,5}");
        }
        repeat.copies = std::size_t{most} + 1;
    }
    text.remove_prefix(repeat.text.size());
    // Laziness makes no difference to whether a whole name matches.
    absl::ConsumePrefix(&text, "?");
    return repeat;
}

}  // namespace

std::string portable_pattern(std::string_view pattern) {
    pattern = absl::StripSuffix(absl::StripPrefix(pattern, "^"), "$");
    std::string result;
    // The size of each open group with its repeats written out, which is what compiling costs.
    std::vector<std::size_t> sizes{0};
    while (!pattern.empty()) {
        if (absl::ConsumePrefix(&pattern, "(?:") || absl::ConsumePrefix(&pattern, "(")) {
            if (pattern.starts_with('?')) refuse("flags and look-around are not supported");
            if (sizes.size() > limits::depth) refuse("its groups are nested too deeply");
            sizes.push_back(1);
            result += '(';
            continue;
        }
        const auto atom = take_atom(pattern);
        std::size_t size = 1;
        if (atom == ")") {
            if (sizes.size() == 1) refuse("a ) closes nothing");
            size = sizes.back();
            sizes.pop_back();
        }
        const auto repeat = atom == "|" ? Repeat{} : take_repeat(pattern);
        absl::StrAppend(&result, atom, repeat.text);
        sizes.back() += size * repeat.copies;
        if (sizes.back() > limits::pattern_size) {
            refuse(absl::StrCat("written out, it passes ", limits::pattern_size, " characters"));
        }
    }
    if (sizes.size() > 1) refuse("a ( is never closed");
    if (result.empty()) refuse("it is empty");
    pattern_matches(result, "");
    return result;
}

bool pattern_matches(const std::string& pattern, const std::string& topic) {
    regex_t compiled;
    if (regcomp(&compiled, ("^(" + pattern + ")$").c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
        refuse("a range or a count is not valid");
    }
    const bool matches = regexec(&compiled, topic.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
    return matches;
}

}  // namespace penstock::config

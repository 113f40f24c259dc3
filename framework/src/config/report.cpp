#include "config/report.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "config/limits.hpp"
#include "config/settings.hpp"

namespace penstock::config {
namespace {

constexpr std::size_t longest_name = 80;

/// The file, line and column of a place. It may lack the last or both numbers.
std::tuple<std::string_view, int, int> coordinates(std::string_view place) {
    int line = 0;
    int column = 0;
    for (int number = 0; absl::SimpleAtoi(place.substr(place.rfind(':') + 1), &number);) {
        if (place.find(':') == std::string_view::npos) break;
        column = std::exchange(line, number);
        place = place.substr(0, place.rfind(':'));
    }
    return {place, line, column};
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replace = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = std::exchange(row[i], std::min({replace, row[i] + 1, row[i - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

bool Report::Line::operator<(const Line& other) const {
    if (place == other.place) return text < other.text;
    return coordinates(place) < coordinates(other.place);
}

void Report::error(const std::string& place, std::string_view text) {
    if (muted_.contains(place)) return;
    if (errors_.size() == limits::errors) fail(place, "too many errors; mend these first");
    errors_.insert({place, std::string{text}});
}

void Report::warning(const std::string& place, std::string_view text) {
    warnings_.insert({place, std::string{text}});
}

void Report::notice(const std::string& place, std::string_view text) {
    notices_.insert({place, std::string{text}});
}

void Report::hint(const std::string& place, std::string_view text) {
    hints_.insert({place, std::string{text}});
}

void Report::fail(const std::string& place, std::string_view text) {
    errors_.insert({place, std::string{text}});
    throw Error{failure()};
}

void Report::throw_if_failed() const {
    if (!errors_.empty()) throw Error{failure()};
}

std::string Report::failure() const {
    auto all = errors_;
    all.insert(hints_.begin(), hints_.end());
    return absl::StrJoin(lines(all), "\n");
}

std::vector<std::string> Report::lines(const std::set<Line>& found) {
    std::vector<std::string> result;
    for (const auto& [place, text] : found) {
        result.push_back(absl::StrCat(place, ": ", text));
        std::ranges::replace_if(result.back(), absl::ascii_iscntrl, '?');
    }
    return result;
}

std::string quoted_name(std::string_view name) {
    const auto fits = [](char c) {
        return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
    };
    const std::size_t length = std::ranges::find_if_not(name, fits) - name.begin();
    const auto shown = name.substr(0, std::min(length, longest_name));
    return absl::StrCat("\"", shown, shown == name ? "\"" : "...\"");
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known) {
    if (name.size() > longest_name) return "";
    const auto typed = absl::AsciiStrToLower(name);
    const auto tolerance = std::clamp<std::size_t>(name.size() / 3, 2, 4);
    const auto distance = [&](const std::string& word) {
        const auto gap = std::max(word.size(), name.size()) - std::min(word.size(), name.size());
        return gap > tolerance ? gap : edit_distance(typed, word);
    };
    const auto best = std::ranges::min_element(known, {}, distance);
    if (best == known.end() || distance(*best) > tolerance) return "";
    return absl::StrCat("; did you mean \"", *best, "\"?");
}

}  // namespace penstock::config

#include "kafka/property_check.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>

#include "kafka/handles.hpp"

namespace penstock::kafka {
namespace {

struct Description {
    /// `C`, `P`, or `*` for both.
    std::string clients;
    /// `1 .. 1000`, or a list of words.
    std::string range;
    bool is_integer = false;
};

/// librdkafka describes its properties only by printing them, as a Markdown table.
std::string printed_properties() {
    char* buffer = nullptr;
    std::size_t size = 0;
    FILE* stream = open_memstream(&buffer, &size);
    if (stream == nullptr) throw std::bad_alloc{};
    rd_kafka_conf_properties_show(stream);
    std::fclose(stream);
    const std::unique_ptr<char, decltype(&std::free)> owner{buffer, &std::free};
    return {buffer, size};
}

const std::map<std::string, Description>& descriptions() {
    static const auto table = [] {
        std::map<std::string, Description> rows;
        const auto printed = printed_properties();
        for (const std::string_view line : absl::StrSplit(printed, '\n')) {
            std::vector<std::string> cells = absl::StrSplit(line, '|');
            for (auto& cell : cells) absl::StripAsciiWhitespace(&cell);
            if (cells.size() < 4 || cells[1].size() != 1) continue;
            rows.try_emplace(cells[0], cells[1], cells[2], line.ends_with("*Type: integer*"));
        }
        return rows;
    }();
    return table;
}

const Description& describe(const std::string& name) {
    static const Description undocumented;
    const auto found = descriptions().find(name);
    return found == descriptions().end() ? undocumented : found->second;
}

rd_kafka_conf_res_t try_setting(const std::string& name, const std::string& value) {
    const Conf conf{rd_kafka_conf_new()};
    return rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), nullptr, 0);
}

}  // namespace

std::vector<std::string> property_names() {
    std::vector<std::string> names;
    for (const auto& row : descriptions()) names.push_back(row.first);
    return names;
}

bool is_property(const std::string& name) {
    // A few real ones are left out of the table, such as client.software.name.
    return descriptions().contains(name) || try_setting(name, "1") == RD_KAFKA_CONF_OK;
}

bool is_integer_property(const std::string& name) { return describe(name).is_integer; }

bool applies_to(Role role, const std::string& name) {
    return is_property(name) && describe(name).clients != (role == Role::Consumer ? "P" : "C");
}

std::optional<std::string> check_property(const std::string& name, const std::string& value) {
    const auto& [clients, range, is_integer] = describe(name);
    // librdkafka would read "30s" as 30, and wrap a number that does not fit.
    std::int32_t number = 0;
    const bool is_well_formed = !is_integer || absl::SimpleAtoi(value, &number);
    if (is_well_formed && try_setting(name, value) == RD_KAFKA_CONF_OK) return std::nullopt;
    if (range.empty()) return "cannot be set to this value";
    if (!absl::StrContains(range, " .. ")) return "must be one of " + range;
    return "must be a plain number from " + absl::StrReplaceAll(range, {{"..", "to"}});
}

}  // namespace penstock::kafka

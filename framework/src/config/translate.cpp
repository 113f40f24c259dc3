#include "config/translate.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <span>

#include "config/jaas.hpp"
#include "config/java_names.hpp"
#include "config/limits.hpp"
#include "kafka/property_check.hpp"

namespace penstock::config {
namespace {

/// Their values are checked where they are given their meaning.
constexpr std::string_view interpreted[] = {"auto.offset.reset", "max.poll.records",
                                            "partition.assignment.strategy", "sasl.jaas.config"};

bool is_listed(std::span<const std::string_view> list, std::string_view name) {
    return std::ranges::any_of(list, [&](std::string_view entry) {
        return entry.ends_with('.') ? name.starts_with(entry) : name == entry;
    });
}

std::string our_name(const std::string& name, const std::vector<Property>& written) {
    const auto* rename = std::ranges::find(renames, name, &Rename::from);
    if (rename == std::end(renames)) return name;
    const bool both = std::ranges::find(written, rename->to, &Property::name) != written.end();
    return rename->is_ambiguous && both ? name : std::string{rename->to};
}

/// Takes values as Java does, and as it prints them when a client starts.
std::string our_value(const std::string& name, std::string value) {
    if (name == "sasl.password" || name == "sasl.username") return value;
    absl::StripAsciiWhitespace(&value);
    if (name == "ssl.endpoint.identification.algorithm" && value.empty()) return "none";
    if (value == "null" || value == "[]") return "";
    const bool is_list = name == "bootstrap.servers" || name == "partition.assignment.strategy";
    if (is_list && value.starts_with('[') && value.ends_with(']')) {
        return value.substr(1, value.size() - 2);
    }
    if (name == "sasl.kerberos.kinit.cmd" && value == "/usr/bin/kinit") return "";
    if (name == "sasl.mechanism") return absl::AsciiStrToUpper(value);
    if (name == "security.protocol" || name == "group.protocol") absl::AsciiStrToLower(&value);
    std::int64_t number = 0;
    if (!kafka::is_integer_property(name) || !absl::SimpleAtoi(value, &number)) return value;
    const bool zero_means_none = name.ends_with(".buffer.bytes") || name.ends_with(".max.idle.ms");
    if (zero_means_none && number == -1) return "0";
    // Java takes any size, and these are lowered to the memory bound later.
    if (absl::StrContains(name, "fetch.") && name.ends_with(".bytes")) {
        number = std::min<std::int64_t>(number, 100'000'000);
    }
    // Printed again, since librdkafka would read 010 as octal.
    return absl::StrCat(number);
}

std::string unknown_property(const std::string& name) {
    auto known = kafka::property_names();
    for (const auto& rename : renames) known.emplace_back(rename.from);
    known.insert(known.end(), std::begin(interpreted), std::end(interpreted));
    const auto close = suggestion(name, known);
    // The rest of a password or key that lost its continuation mark reads as a name.
    const bool is_like_a_name = absl::StrContains(name, '.') && name == absl::AsciiStrToLower(name);
    if (close.empty() && !is_like_a_name) {
        return "unknown property; if it continues the line above, end that line with \\";
    }
    return absl::StrCat("unknown property ", quoted_name(name),
                        close.empty() ? "; neither librdkafka nor Java's client has it" : close);
}

/// Why the property cannot be used.
std::optional<std::string> fault_of(const std::string& name, const Property& property) {
    if (const auto* refusal = std::ranges::find(refusals, name, &Refusal::name);
        refusal != std::end(refusals)) {
        if (property.value.empty()) return std::nullopt;
        return absl::StrCat(name, " is not supported: ", refusal->why);
    }
    if (is_listed(interpreted, name)) return std::nullopt;
    if (!kafka::is_property(name)) return unknown_property(name);
    if (property.value.empty()) {
        if (name != "security.protocol") return std::nullopt;
        return "security.protocol is empty; use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL";
    }
    const auto fault = kafka::check_property(name, property.value);
    if (!fault) return std::nullopt;
    return absl::StrCat(property.name, " ", *fault);
}

/// A shell would drop quotes around a value, but Java keeps them.
void check_quotes(const Property& property, Report& report) {
    const auto& value = property.value;
    if (value.size() < 2 || value.front() != value.back()) return;
    if (value.front() != '"' && value.front() != '\'') return;
    constexpr auto text = "the quotes are part of this value; remove them unless that is meant";
    report.hint(property.place, text);
    report.warning(property.place, text);
}

void add(PropertySet& set, const std::string& name, const Property& property, Report& report) {
    if (const auto* earlier = set.find(name); earlier && earlier->value != property.value) {
        if (earlier->name == property.name) {
            report.warning(property.place, absl::StrCat(property.name, " is also set at ",
                                                        earlier->place, "; this later one counts"));
        } else if (property.value.empty()) {
            return;
        } else if (!earlier->value.empty()) {
            report.error(property.place,
                         absl::StrCat(property.name, " and ", earlier->name, " at ", earlier->place,
                                      " give one setting two values; remove one"));
        }
    }
    set.entries[name] = property;
}

void expand_jaas(PropertySet& set, Report& report) {
    const auto jaas = set.take("sasl.jaas.config");
    if (!jaas || jaas->value.empty()) return;
    report.attempt(jaas->place, jaas->name, [&] {
        for (const auto& [name, value] : translate_jaas(jaas->value)) {
            add(set, name, {jaas->name, value, jaas->place, jaas->directory}, report);
        }
    });
}

void notice_ignored(const std::vector<Property>& ignored, std::string_view why, Report& report) {
    if (ignored.empty()) return;
    const auto name = [](std::string* out, const Property& property) {
        *out += property.name.substr(0, property.name.find_first_of(":= "));
    };
    report.notice(ignored.front().place,
                  absl::StrCat("ignored, ", why, ": ", absl::StrJoin(ignored, ", ", name)));
}

}  // namespace

PropertySet translate(const std::vector<Property>& written, const std::filesystem::path& directory,
                      Report& report) {
    if (written.size() > limits::properties) {
        report.fail(written[limits::properties].place,
                    absl::StrCat("past the limit of ", limits::properties, " properties"));
    }
    PropertySet set;
    std::vector<Property> for_java;
    std::vector<Property> fixed;
    for (auto property : written) {
        const auto name = our_name(property.name, written);
        property.value = our_value(name, property.value);
        property.directory = directory;
        check_quotes(property, report);
        if (is_listed(java_only, name)) {
            for_java.push_back(property);
        } else if (is_listed(fixed_by_penstock, name)) {
            fixed.push_back(property);
        } else if (const auto fault = fault_of(name, property)) {
            report.error(property.place, *fault);
            // Or the credentials would be reported too, as having no protocol.
            if (name == "security.protocol") set.set(name, "unknown", property.place);
        } else {
            add(set, name, property, report);
        }
    }
    expand_jaas(set, report);
    notice_ignored(for_java, "since only Java's client uses them", report);
    notice_ignored(fixed, "since Penstock's guarantees fix them", report);
    return set;
}

}  // namespace penstock::config

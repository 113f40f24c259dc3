#include "config/kafka_fields.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <limits>
#include <set>

#include "config/pattern.hpp"

namespace penstock::config {
namespace {

constexpr auto list_schema =
    R"({"type": ["array", "string"], "items": {"type": ["string", "number"]}, "minItems": 1})";

bool is_made_of(std::string_view text, std::string_view punctuation) {
    return std::ranges::all_of(
        text, [&](char c) { return absl::ascii_isalnum(c) || absl::StrContains(punctuation, c); });
}

template <typename Item>
bool has_repeats(const std::vector<Item>& items) {
    return std::set<Item>{items.begin(), items.end()}.size() != items.size();
}

std::string checked_topic(const std::string& name) {
    const bool is_dots = name == "." || name == "..";
    if (!name.empty() && name.size() <= 249 && !is_dots && is_made_of(name, "._-")) return name;
    const bool is_pattern = name.find_first_of("*^") != std::string::npos;
    throw Invalid{absl::StrCat("has the name ", quoted_name(name),
                               ", but a topic's is up to 249 letters, digits and . _ -",
                               is_pattern ? "; use `pattern` to match several" : "")};
}

/// Splits `host:port`, where either part may be missing and the host may be `[::1]`.
std::pair<std::string_view, std::optional<std::string_view>> split_address(std::string_view text) {
    const auto colon = text.rfind(':');
    if (colon == std::string_view::npos || text.ends_with(']')) return {text, std::nullopt};
    return {text.substr(0, colon), text.substr(colon + 1)};
}

bool is_host(std::string_view host) {
    const bool bracketed = absl::ConsumePrefix(&host, "[") && absl::ConsumeSuffix(&host, "]");
    return !host.empty() && is_made_of(host, bracketed ? ":.%" : "._-");
}

std::optional<std::uint16_t> port_of(std::string_view text) {
    std::uint32_t port = 0;
    if (!absl::SimpleAtoi(text, &port) || port > 65535) return std::nullopt;
    return port;
}

std::string checked_broker(std::string_view address) {
    // Java ignores a listener's name before the address; librdkafka would take it as a protocol.
    if (const auto scheme = address.find("://"); scheme != std::string_view::npos) {
        address.remove_prefix(scheme + 3);
    }
    const auto [host, port] = split_address(address);
    if (is_host(host) && (!port || port_of(*port) > 0)) return std::string{address};
    throw Invalid{"must be host:port, or several with commas between, such as a:9092,b:9092"};
}

std::string_view short_assignor_name(std::string_view name) {
    name = absl::StripPrefix(name, "class ");
    name = absl::StripPrefix(name, "org.apache.kafka.clients.consumer.");
    if (name == "RangeAssignor") return "range";
    if (name == "RoundRobinAssignor") return "roundrobin";
    if (name == "CooperativeStickyAssignor") return "cooperative-sticky";
    return name == "StickyAssignor" ? "sticky" : name;
}

Assignor read_assignor(const Node& node) {
    if (node.kind != Node::Kind::Map) return {.client = client_assignors(items_of(node))};
    if (node.children.size() != 1 || node.children[0].key != "broker") {
        throw Invalid{"as a map must be {broker: NAME}, such as {broker: uniform}"};
    }
    return {.client = {}, .broker = scalar_of(node.children[0])};
}

Assignment read_assignment(const Node& node) {
    Assignment assignment{checked_topic(node.key)};
    if (absl::EqualsIgnoreCase(node.scalar, "all")) return assignment;
    auto& partitions = assignment.partitions.emplace();
    try {
        for (const auto& item : items_of(node)) {
            const auto number = parse_count(item, 0, std::numeric_limits<std::int32_t>::max());
            partitions.push_back(static_cast<std::int32_t>(number));
        }
    } catch (const Invalid&) {
        throw Invalid{absl::StrCat("must give ", node.key, " `all` or partitions, such as [0, 1]")};
    }
    if (has_repeats(partitions)) throw Invalid{"lists a partition of " + node.key + " twice"};
    return assignment;
}

std::optional<core::Position> read_start(const Node& node) {
    const auto word = absl::AsciiStrToLower(scalar_of(node));
    if (word == "earliest") return core::Position{core::Position::Kind::Start};
    if (word == "latest") return core::Position{core::Position::Kind::End};
    if (word == "error") return std::nullopt;
    if (absl::ascii_isdigit(word.front())) return parse_time(node.scalar);
    throw Invalid{"must be earliest, latest, error, or a time such as 2026-01-31T09:00:00Z" +
                  suggestion(word, {"earliest", "latest", "error"})};
}

std::optional<Listen> read_listen(const Node& node) {
    const auto text = absl::AsciiStrToLower(scalar_of(node));
    // A tool that rewrites YAML 1.1 turns `off` into `false`.
    if (text == "off" || text == "false") return std::nullopt;
    if (const auto port = port_of(text)) return Listen{.port = *port, .is_default = false};
    const auto [host, port_text] = split_address(text);
    const auto port = port_of(port_text.value_or(""));
    if (!port || !(host.empty() || is_host(host))) {
        throw Invalid{"must be host:port, such as 127.0.0.1:9464 or 0.0.0.0:9464, or off"};
    }
    const auto bare = absl::StripSuffix(absl::StripPrefix(host, "["), "]");
    return Listen{host.empty() ? "0.0.0.0" : std::string{bare}, *port, false};
}

}  // namespace

bool are_javas_default_assignors(const std::vector<std::string>& names) {
    return names.size() == 2 && absl::StrContains(names[0], "RangeAssignor") &&
           short_assignor_name(names[0]) == "range" &&
           short_assignor_name(names[1]) == "cooperative-sticky";
}

std::vector<std::string> client_assignors(const std::vector<std::string>& names) {
    const std::vector<std::string> known{"cooperative-sticky", "range", "roundrobin"};
    if (are_javas_default_assignors(names)) return {known.front()};
    std::vector<std::string> result;
    for (const auto& name : names) {
        const auto& added = result.emplace_back(short_assignor_name(name));
        if (added == "sticky") {
            throw Invalid{
                "names the eager sticky assignor, which librdkafka does not have; use "
                "cooperative-sticky, or `assignor: {broker: uniform}`"};
        }
        if (std::ranges::find(known, added) != known.end()) continue;
        throw Invalid{absl::StrCat(
            "names ", quoted_name(added),
            ", but a custom assignor cannot run in the client; use cooperative-sticky, range or "
            "roundrobin, or one on the broker with `assignor: {broker: NAME}`",
            suggestion(added, known))};
    }
    if (result.empty() || has_repeats(result)) throw Invalid{"must name each assignor once"};
    if (result.size() > 1 && std::ranges::find(result, known.front()) != result.end()) {
        throw Invalid{
            "cannot mix cooperative-sticky with range or roundrobin, which are eager; use one "
            "kind"};
    }
    return result;
}

Field assignor_field(Assignor& target) {
    return {R"({"anyOf": [
                {"enum": ["cooperative-sticky", "range", "roundrobin"]},
                {"type": "array", "items": {"enum": ["range", "roundrobin"]}, "minItems": 1},
                {"type": "object", "properties": {"broker": {"type": "string"}},
                 "required": ["broker"], "additionalProperties": false}]})",
            [&target](const Node& node) { target = read_assignor(node); },
            [&target] {
                if (target.broker) return absl::StrCat("{broker: ", *target.broker, "}");
                return target.client.size() == 1 ? target.client[0] : show_list(target.client);
            }};
}

Field brokers_field(std::vector<std::string>& target) {
    const auto read = [&target](const Node& node) {
        auto brokers = items_of(node);
        std::ranges::transform(brokers, brokers.begin(), checked_broker);
        target = std::move(brokers);
    };
    return {list_schema, read, [&target] { return show_list(target); }};
}

Field topic_field(std::string& target) {
    auto field = text_field(target);
    field.read = [&target](const Node& node) { target = checked_topic(scalar_of(node)); };
    return field;
}

Field topics_field(std::vector<std::string>& target) {
    const auto read = [&target](const Node& node) {
        target = items_of(node);
        std::ranges::for_each(target, checked_topic);
        if (has_repeats(target)) throw Invalid{"lists a topic twice"};
    };
    return {list_schema, read, [&target] { return show_list(target); }};
}

Field pattern_field(std::optional<std::string>& target) {
    auto field = text_field(target);
    field.read = [&target](const Node& node) { target = portable_pattern(scalar_of(node)); };
    return field;
}

Field assign_field(std::vector<Assignment>& target) {
    const auto read = [&target](const Node& node) {
        if (node.kind != Node::Kind::Map || node.children.empty()) {
            throw Invalid{"must map topics to partitions, such as {orders: all, refunds: [0, 1]}"};
        }
        std::ranges::transform(node.children, std::back_inserter(target), read_assignment);
    };
    const auto show = [&target] {
        const auto one = [](std::string* out, const Assignment& assignment) {
            const auto& [topic, partitions] = assignment;
            absl::StrAppend(out, topic, ": ",
                            partitions ? "[" + absl::StrJoin(*partitions, ", ") + "]" : "all");
        };
        return target.empty() ? "" : "{" + absl::StrJoin(target, ", ", one) + "}";
    };
    return {R"({"type": "object", "minProperties": 1, "additionalProperties":
                {"type": ["array", "string", "integer"], "items": {"type": ["integer", "string"]}}})",
            read, show};
}

Field start_field(std::optional<core::Position>& target) {
    return {R"({"anyOf": [{"enum": ["earliest", "latest", "error"]},
                          {"type": ["string", "integer"], "pattern": "^[0-9]"}]})",
            [&target](const Node& node) { target = read_start(node); },
            [&target]() -> std::string {
                if (!target) return "error";
                if (target->kind == core::Position::Kind::Start) return "earliest";
                if (target->kind == core::Position::Kind::End) return "latest";
                return format_time(target->value);
            }};
}

Field listen_field(std::optional<Listen>& target) {
    return {R"({"anyOf": [{"type": ["string", "integer"]}, {"const": false}]})",
            [&target](const Node& node) { target = read_listen(node); },
            [&target]() -> std::string {
                if (!target) return "off";
                const bool is_ipv6 = absl::StrContains(target->host, ':');
                return absl::StrCat(is_ipv6 ? "[" + target->host + "]" : target->host, ":",
                                    target->port);
            }};
}

}  // namespace penstock::config

#include "observe/control_protocol.hpp"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace penstock::observe {
namespace {

using core::Command;
using core::Position;

/// In the order of their enumerations.
constexpr auto actions =
    std::to_array<std::string_view>({"pause", "resume", "retry", "seek", "skip"});
constexpr auto places = std::to_array<std::string_view>({"start", "end", "offset", "timestamp"});

std::optional<std::string> field(const Request& request, const std::string& name) {
    const auto entry = request.query.find(name);
    return entry == request.query.end() ? std::nullopt : std::optional{entry->second};
}

template <typename Enum>
bool read_name(const auto& names, const std::optional<std::string>& text, Enum& out) {
    const auto match = std::ranges::find(names, text.value_or(""));
    if (match != names.end()) out = static_cast<Enum>(match - names.begin());
    return match != names.end();
}

}  // namespace

Request encode(const Order& order) {
    const auto& command = order.command;
    Request request{.method = "POST", .path = command_path};
    auto& query = request.query;
    query.emplace("action", actions.at(static_cast<std::size_t>(command.kind)));
    query.emplace("place", places.at(static_cast<std::size_t>(command.position.kind)));
    query.emplace("value", std::to_string(command.position.value));
    if (!command.preview) query.emplace("execute", "yes");
    if (command.topic) query.emplace("topic", *command.topic);
    if (command.partition) query.emplace("partition", std::to_string(*command.partition));
    if (order.pipeline) query.emplace("pipeline", *order.pipeline);
    return request;
}

std::optional<Order> decode(const Request& request) {
    Command command{.topic = field(request, "topic"), .preview = !field(request, "execute")};
    const auto partition = field(request, "partition");
    if (!read_name(actions, field(request, "action"), command.kind) ||
        !read_name(places, field(request, "place"), command.position.kind) ||
        !absl::SimpleAtoi(field(request, "value").value_or(""), &command.position.value) ||
        (partition && !absl::SimpleAtoi(*partition, &command.partition.emplace()))) {
        return {};
    }
    const bool names_a_record =
        command.topic && command.partition && command.position.kind == Position::Kind::Offset;
    if (command.kind == Command::Kind::Skip && !names_a_record) return {};
    return Order{command, field(request, "pipeline")};
}

}  // namespace penstock::observe

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/target.hpp"
#include "cli/workers.hpp"
#include "config/units.hpp"
#include "observe/control_protocol.hpp"
#include "observe/socket_folder.hpp"

namespace penstock::cli {
namespace {

using core::Command;
using core::Position;

Position parse_destination(const std::string& text) {
    if (text == "start") return {Position::Kind::Start};
    if (text == "end") return {Position::Kind::End};
    if (std::int64_t offset = 0; absl::SimpleAtoi(text, &offset) && offset >= 0) {
        return {Position::Kind::Offset, offset};
    }
    try {
        // A number that is no offset must not pass for milliseconds.
        if (text.find('-', 1) != std::string::npos) return config::parse_time(text);
    } catch (const config::Invalid& error) {
        throw UsageError{fmt::format("the time {:?} {}", text, error.what())};
    }
    throw UsageError{"seek needs an offset, start, end, or a time such as 2030-01-31T09:00:00Z"};
}

Command parse_command(const ControlArguments& arguments) {
    const bool seek = arguments.kind == Command::Kind::Seek;
    const bool skip = arguments.kind == Command::Kind::Skip;
    Command command{.kind = arguments.kind, .preview = (seek || skip) && !arguments.execute};
    if (arguments.target.empty() && !seek && !skip) return command;

    const auto [topic, partition, offset] = parse_target(arguments.target);
    command.topic = topic;
    command.partition = partition;
    if (offset && (skip || (seek && arguments.to.empty()))) {
        command.position = {Position::Kind::Offset, *offset};
    } else if (skip) {
        throw UsageError{
            "skip needs a record, as TOPIC/PARTITION@OFFSET; status shows the blocker"};
    } else if (offset) {
        throw UsageError{"leave out @" + std::to_string(*offset) + ": this takes a partition"};
    } else if (seek) {
        command.position = parse_destination(arguments.to);
    }
    return command;
}

/// The group knows the owner by its client id. If it runs here, its pid is of more use.
void point_to_neighbours(const Command& command, const std::filesystem::path& asked) {
    const auto name = core::TopicPartition{*command.topic, *command.partition}.name();
    for (const auto& socket : observe::live_sockets()) {
        if (socket == asked || std::ranges::count(holdings(socket, "partition"), name) == 0)
            continue;
        fmt::print(stderr, "a worker on this host has it: use --pid {}\n", observe::pid_of(socket));
    }
}

}  // namespace

Exit control(const ControlArguments& arguments) {
    const auto command = parse_command(arguments);
    const auto socket = find_worker(arguments.worker);
    const auto reply = observe::ask(socket, observe::encode({command, arguments.worker.pipeline}));

    fmt::print(reply.code == observe::Done ? stdout : stderr, "{}", reply.body);
    if (reply.code == observe::Done) {
        if (command.preview) fmt::print("Nothing was changed. Add --execute to do it.\n");
        return Exit::Clean;
    }
    if (reply.code == observe::NotOwned && command.partition && !arguments.worker.socket) {
        point_to_neighbours(command, socket);
    }
    return reply.code == observe::Unclear ? Exit::Usage : Exit::Failure;
}

}  // namespace penstock::cli

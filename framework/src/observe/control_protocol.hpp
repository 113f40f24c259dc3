#pragma once

#include <optional>
#include <string>

#include "core/control.hpp"
#include "observe/http.hpp"

/// What the command line and a worker say over the control socket, beyond the read-only endpoints.
/// Answers are lines of text, ready to print.
namespace penstock::observe {

/// Lists what the worker runs, as lines of `pipeline NAME` and `partition TOPIC/PARTITION`.
inline constexpr auto holdings_path = "/holdings";
inline constexpr auto command_path = "/command";

/// The codes of an answer to a command.
enum Reply : int {
    Done = 200,
    /// It is malformed, or does not say which pipeline.
    Unclear = 400,
    NotOwned = 404,
    /// For at least one partition.
    Refused = 409,
    Unanswered = 504,
};

struct Order {
    core::Command command;
    std::optional<std::string> pipeline;
};

Request encode(const Order& order);
/// Absent if the request is not one that `encode` makes.
std::optional<Order> decode(const Request& request);

}  // namespace penstock::observe

#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>

#include "core/control.hpp"

/// One function for each command. `main` turns a `config::Error` into `Exit::Configuration`, a
/// `UsageError` into `Exit::Usage`, and any other exception into `Exit::Failure`.
namespace penstock::cli {

enum class Exit { Clean = 0, Failure = 1, Usage = 2, Configuration = 78 };

class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct RunArguments {
    std::filesystem::path file;
    bool until_end = false;
    bool paused = false;
};
Exit run(const RunArguments& arguments);

Exit demo();

struct ValidateArguments {
    std::filesystem::path file;
    bool connect = false;
    bool print = false;
};
Exit validate(const ValidateArguments& arguments);

struct TestArguments {
    std::filesystem::path file;
    std::filesystem::path records;
    std::optional<std::string> pipeline;
};
Exit test(const TestArguments& arguments);

Exit new_project(const std::filesystem::path& name);

/// Which of this user's running workers, and which of its pipelines, a command is for.
struct WorkerChoice {
    std::optional<int> pid;
    std::optional<std::filesystem::path> socket;
    std::optional<std::string> pipeline;
};

struct StatusArguments {
    WorkerChoice worker;
    bool json = false;
    bool watch = false;
};
Exit status(const StatusArguments& arguments);

struct ControlArguments {
    WorkerChoice worker;
    core::Command::Kind kind{};
    /// `TOPIC`, `TOPIC/PARTITION` or `TOPIC/PARTITION@OFFSET`; empty for every partition.
    std::string target;
    /// For `seek`: an offset, a time, `start` or `end`.
    std::string to;
    bool execute = false;
};
Exit control(const ControlArguments& arguments);

struct DeadLetterArguments {
    std::filesystem::path file;
    std::optional<std::string> pipeline;
    /// Filters, on where a letter came from and why.
    std::optional<std::string> source;
    std::optional<std::string> key;
    std::optional<std::string> error;
    std::optional<std::string> since;
    std::optional<std::size_t> limit;
    bool json = false;
    bool execute = false;
};
Exit list_dead_letters(const DeadLetterArguments& arguments);
Exit replay_dead_letters(const DeadLetterArguments& arguments);

}  // namespace penstock::cli

#include <CLI/CLI.hpp>
#include <functional>
#include <iostream>
#include <memory>

#include "cli/commands.hpp"
#include "config/settings.hpp"

namespace penstock::cli {
namespace {

/// The command that the line chose, bound to its arguments.
using Action = std::function<Exit()>;

template <typename Arguments>
struct Subcommand {
    CLI::App& options;
    Arguments& arguments;
};

template <typename Arguments>
Subcommand<Arguments> add(CLI::App& parent, Action& action, const std::string& name,
                          const std::string& description, Exit (*function)(const Arguments&)) {
    const auto arguments = std::make_shared<Arguments>();
    auto* options = parent.add_subcommand(name, description);
    options->callback([&action, function, arguments] {
        action = [function, arguments] { return function(*arguments); };
    });
    return {*options, *arguments};
}

void add_file(CLI::App& options, std::filesystem::path& file) {
    options.add_option("FILE", file, "The YAML configuration")->required();
}

void add_pipeline(CLI::App& options, std::optional<std::string>& pipeline) {
    options.add_option("--pipeline", pipeline, "Which pipeline, if there are several");
}

void add_worker(CLI::App& options, WorkerChoice& worker) {
    options.add_option("--pid", worker.pid, "Which worker, if several run on this host");
    options.add_option("--socket", worker.socket, "The worker's control socket");
    add_pipeline(options, worker.pipeline);
}

void add_running(CLI::App& app, Action& action) {
    const auto [options, arguments] = add(app, action, "run", "Run the pipelines", run);
    add_file(options, arguments.file);
    options.add_flag("--until-end", arguments.until_end,
                     "Stop when all that was in the partitions at assignment is finished");
    options.add_flag("--paused", arguments.paused, "Start with every partition paused");

    app.add_subcommand("demo", "Show a pipeline at work; needs no broker")->callback([&action] {
        action = demo;
    });
}

void add_authoring(CLI::App& app, Action& action) {
    const auto check = add(app, action, "validate", "Check a file and its plugins", validate);
    add_file(check.options, check.arguments.file);
    check.options.add_flag("--connect", check.arguments.connect, "Also check brokers and topics");
    check.options.add_flag("--print", check.arguments.print,
                           "Show each setting and where it came from, with secrets hidden");

    const auto trial = add(app, action, "test", "Run a plugin over records from a file", test);
    add_file(trial.options, trial.arguments.file);
    trial.options.add_option("RECORDS", trial.arguments.records, "JSON Lines")->required();
    add_pipeline(trial.options, trial.arguments.pipeline);

    const auto project = add(app, action, "new", "Write a plugin project", new_project);
    project.options.add_option("NAME", project.arguments, "The folder to create")->required();
}

void add_operating(CLI::App& app, Action& action) {
    const auto show = add(app, action, "status", "Show each partition, and what holds it", status);
    add_worker(show.options, show.arguments.worker);
    show.options.add_flag("--json", show.arguments.json, "Print JSON");
    show.options.add_flag("--watch", show.arguments.watch, "Draw the windows live");

    using enum core::Command::Kind;
    const auto add_control = [&](core::Command::Kind kind, const char* name, const char* purpose) {
        const auto [options, arguments] = add(app, action, name, purpose, control);
        arguments.kind = kind;
        add_worker(options, arguments.worker);
        const bool moves = kind == Seek || kind == Skip;
        const char* form = kind == Skip ? "TOPIC/PARTITION@OFFSET" : "TOPIC or TOPIC/PARTITION";
        options.add_option("TARGET", arguments.target, form)->required(moves);
        if (kind == Seek) {
            options.add_option("TO,--to", arguments.to, "An offset, a time, start or end");
        }
        if (moves) options.add_flag("--execute", arguments.execute, "Do it; else only preview");
    };
    add_control(Pause, "pause", "Start no more records");
    add_control(Resume, "resume", "End a pause");
    add_control(Retry, "retry", "Try failed records again now");
    add_control(Seek, "seek", "Move partitions to another position");
    add_control(Skip, "skip", "Dead-letter one record, and move past it");
}

void add_dead_letters(CLI::App& app, Action& action) {
    auto& dlq = *app.add_subcommand("dlq", "Read or replay dead letters")->require_subcommand(1);
    const auto list = add(dlq, action, "list", "Print dead letters", list_dead_letters);
    const auto replay = add(dlq, action, "replay", "Run them again", replay_dead_letters);
    for (const auto& [options, arguments] : {list, replay}) {
        add_file(options, arguments.file);
        add_pipeline(options, arguments.pipeline);
        options.add_option("--source", arguments.source, "Only from TOPIC[/PARTITION[@OFFSET]]");
        options.add_option("--key", arguments.key, "Only with this key");
        options.add_option("--error", arguments.error, "Only with this text in the error");
        options.add_option("--since", arguments.since, "Only those written from this time on");
    }
    list.options.add_option("--limit", list.arguments.limit, "Print no more than this many");
    list.options.add_flag("--json", list.arguments.json, "Print JSON Lines, with the contents");
    replay.options.add_flag("--execute", replay.arguments.execute, "Do it; else only preview");
}

Exit report(const std::exception& error, Exit code) {
    std::cerr << error.what() << '\n';
    return code;
}

Exit dispatch(int argc, char** argv) noexcept try {
    CLI::App app{"Runs a handler over Kafka topics: in parallel, in key order, at least once."};
    app.set_version_flag("--version", "penstock " PENSTOCK_VERSION);
    app.require_subcommand(1);
    Action action;
    add_running(app, action);
    add_authoring(app, action);
    add_operating(app, action);
    add_dead_letters(app, action);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? Exit::Clean : Exit::Usage;
    }
    return action();
} catch (const config::Error& error) {
    return report(error, Exit::Configuration);
} catch (const UsageError& error) {
    return report(error, Exit::Usage);
} catch (const std::exception& error) {
    return report(error, Exit::Failure);
}

}  // namespace
}  // namespace penstock::cli

int main(int argc, char** argv) { return static_cast<int>(penstock::cli::dispatch(argc, argv)); }

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <iostream>

#include "cli/commands.hpp"
#include "config/settings.hpp"
#include "kafka/connection_check.hpp"
#include "observe/logging.hpp"
#include "plugin/no_control.hpp"
#include "plugin/plugin.hpp"

namespace penstock::cli {
namespace {

void print(const config::Settings& settings) {
    for (const auto& [name, value, source] : settings.entries) {
        const auto line = absl::StrReplaceAll(absl::StrCat(name, ": ", value), {{"\n", "\\n"}});
        std::cout << absl::StrFormat("%-78s # %s\n", line, source);
    }
}

/// Builds the plugin and one handler, which is what finds a bad or unread key in its settings.
std::string check_plugin(const config::Pipeline& pipeline, const std::filesystem::path& directory) {
    plugin::NoControl control;
    plugin::Plugin plugin{pipeline, directory, control, nullptr, plugin::Purpose::Validate};
    const auto handler = plugin.make_handler();
    return absl::StrCat(plugin.name(), " ", plugin.version());
}

void check_pipelines(const config::Settings& settings) {
    std::vector<std::string> faults;
    for (const auto& pipeline : settings.pipelines) {
        try {
            kafka::check_clients(pipeline);
        } catch (const config::Error& error) {
            faults.push_back(absl::StrCat(pipeline.name, ": ", error.what()));
        }
        try {
            const auto plugin = check_plugin(pipeline, settings.directory);
            std::cerr << pipeline.name << ": plugin " << plugin << " loads\n";
        } catch (const config::Error& error) {
            faults.emplace_back(error.what());
        }
    }
    if (!faults.empty()) throw config::Error{absl::StrJoin(faults, "\n")};
}

Exit check_connections(const config::Settings& settings) {
    using enum kafka::Finding::Kind;
    Exit exit = Exit::Clean;
    for (const auto& pipeline : settings.pipelines) {
        const auto matches = [&](const std::string& topic) { return pipeline.reads(topic); };
        for (const auto& [kind, text] : kafka::check_connection(pipeline, matches)) {
            const auto* label = kind == Fact ? "" : kind == Warning ? "warning: " : "error: ";
            std::cerr << label << pipeline.name << ": " << text << '\n';
            if (kind == Fault) exit = Exit::Configuration;
            if (kind == Outage && exit == Exit::Clean) exit = Exit::Failure;
        }
    }
    return exit;
}

}  // namespace

Exit validate(const ValidateArguments& arguments) {
    const auto settings = config::load(arguments.file);
    for (const auto& notice : settings.notices) std::cerr << "notice: " << notice << '\n';
    for (const auto& warning : settings.warnings) std::cerr << "warning: " << warning << '\n';
    if (arguments.print) print(settings);
    observe::set_up_logging(settings.log);
    check_pipelines(settings);
    const Exit exit = arguments.connect ? check_connections(settings) : Exit::Clean;
    if (exit == Exit::Clean && !arguments.print) {
        std::cout << arguments.file.string() << " is valid\n";
    }
    return exit;
}

}  // namespace penstock::cli

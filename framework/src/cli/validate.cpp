#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <iostream>

#include "cli/commands.hpp"
#include "config/settings.hpp"
#include "kafka/property_check.hpp"
#include "plugin/plugin.hpp"

namespace penstock::cli {
namespace {

/// A plugin may ask things of its pipeline while it is built, and here none is running.
class NoControl final : public core::Control {
public:
    void submit(core::Command, Answer answer) override {
        if (answer) answer({});
    }
    void stop() override {}
};

void print(const config::Settings& settings) {
    for (const auto& [name, value, source] : settings.entries) {
        const auto line = absl::StrReplaceAll(absl::StrCat(name, ": ", value), {{"\n", "\\n"}});
        std::cout << absl::StrFormat("%-78s # %s\n", line, source);
    }
}

/// Builds the plugin and one handler, which is what finds a bad or unread key in its settings.
std::string check_plugin(const config::Pipeline& pipeline, const std::filesystem::path& directory) {
    NoControl control;
    plugin::Plugin plugin{pipeline, directory, control, nullptr, plugin::Purpose::Validate};
    const auto handler = plugin.make_handler();
    return absl::StrCat(plugin.name(), " ", plugin.version());
}

void check_clients(const config::Pipeline& pipeline) {
    auto fault = kafka::check_client(kafka::Role::Consumer, pipeline.consumer_properties);
    if (!fault) fault = kafka::check_client(kafka::Role::Producer, pipeline.producer_properties);
    if (fault) throw config::Error{absl::StrCat("pipeline ", pipeline.name, ": ", *fault)};
}

void check_pipelines(const config::Settings& settings) {
    std::vector<std::string> faults;
    const auto attempt = [&](const auto& check) {
        try {
            check();
        } catch (const config::Error& error) {
            faults.emplace_back(error.what());
        }
    };
    for (const auto& pipeline : settings.pipelines) {
        attempt([&] { check_clients(pipeline); });
        attempt([&] {
            const auto plugin = check_plugin(pipeline, settings.directory);
            std::cerr << pipeline.name << ": plugin " << plugin << " loads\n";
        });
    }
    if (!faults.empty()) throw config::Error{absl::StrJoin(faults, "\n")};
}

}  // namespace

Exit validate(const ValidateArguments& arguments) {
    const auto settings = config::load(arguments.file);
    for (const auto& notice : settings.notices) std::cerr << "notice: " << notice << '\n';
    for (const auto& warning : settings.warnings) std::cerr << "warning: " << warning << '\n';
    if (arguments.print) print(settings);
    check_pipelines(settings);
    if (!arguments.print) std::cout << arguments.file.string() << " is valid\n";
    return Exit::Clean;
}

}  // namespace penstock::cli

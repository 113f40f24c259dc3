#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>

#include "cli/commands.hpp"
#include "config/settings.hpp"
#include "observe/logging.hpp"
#include "observe/text.hpp"
#include "plugin/crash_report.hpp"
#include "plugin/records_file.hpp"
#include "plugin/trial.hpp"

namespace penstock::cli {
namespace {

using plugin::RecordsFile;

const config::Pipeline& chosen(const config::Settings& settings,
                               const std::optional<std::string>& name) {
    if (!name && settings.pipelines.size() == 1) return settings.pipelines.front();
    std::vector<std::string> names;
    for (const auto& pipeline : settings.pipelines) {
        if (pipeline.name == name) return pipeline;
        names.push_back(pipeline.name);
    }
    throw UsageError{"choose a pipeline with --pipeline: " + absl::StrJoin(names, ", ")};
}

/// Reads in pieces, so that a pipe serves as well as a file, and an endless one is refused.
RecordsFile read_records(const std::filesystem::path& path) try {
    std::ifstream stream{path, std::ios::binary};
    std::string text;
    std::array<char, 64 << 10> piece{};
    while (stream && text.size() <= RecordsFile::most_bytes) {
        stream.read(piece.data(), piece.size());
        text.append(piece.data(), static_cast<std::size_t>(stream.gcount()));
    }
    if (!stream && !stream.eof()) {
        throw UsageError{
            fmt::format("{}: cannot be read: {}", path.string(), std::strerror(errno))};
    }
    return plugin::parse_records(text, path.string());
} catch (const plugin::RecordsError& error) {
    throw UsageError{error.what()};
}

std::string describe(const plugin::Fate& fate, core::Verdict expected) {
    std::string text = fmt::format("{} {}", fate.id, plugin::name_of(fate.verdict));
    if (fate.attempts > 1) text += fmt::format(" after {} attempts", fate.attempts);
    if (fate.verdict != expected) text += fmt::format(", expected {}", plugin::name_of(expected));
    if (!fate.reason.empty()) text += ": " + observe::printable(fate.reason);
    std::map<std::string, std::size_t> emitted;
    for (const auto& message : fate.emitted) ++emitted[message.topic];
    for (const auto& [topic, count] : emitted) {
        text += fmt::format("; emitted {} to {}", count, observe::printable(topic));
    }
    return text;
}

/// True if all went as expected.
bool print(const plugin::Trial& trial, const RecordsFile& file) {
    std::size_t surprises = 0;
    for (std::size_t i = 0; i < trial.fates.size(); ++i) {
        const auto [line, expected] = file.expectations[i];
        const bool met = trial.fates[i].verdict == expected;
        surprises += met ? 0 : 1;
        fmt::println("{:4}  line {}: {}", met ? "ok" : "FAIL", line,
                     describe(trial.fates[i], expected));
    }
    for (const auto& fault : trial.faults) fmt::println("FAIL  {}", observe::printable(fault));
    fmt::println("{} of {} as expected", trial.fates.size() - surprises, trial.fates.size());
    return surprises == 0 && trial.faults.empty();
}

bool holds_its_key(const plugin::Fate& fate) {
    return fate.verdict == core::Verdict::Reject || fate.verdict == core::Verdict::Retry;
}

}  // namespace

Exit test(const TestArguments& arguments) {
    const config::Settings settings = config::load(arguments.file);
    const config::Pipeline& pipeline = chosen(settings, arguments.pipeline);
    const RecordsFile file = read_records(arguments.records);
    observe::set_up_logging(settings.log);
    plugin::install_crash_report(settings.log.format);

    const plugin::Trial trial = plugin::run_trial(pipeline, settings.directory, file.samples);
    const bool passed = print(trial, file);
    if (!pipeline.options.dead_letter && std::ranges::any_of(trial.fates, holds_its_key)) {
        fmt::println(
            "note: this pipeline has no dead_letter topic, so on Kafka a record that keeps failing "
            "holds up its key");
    }
    return passed ? Exit::Clean : Exit::Failure;
}

}  // namespace penstock::cli

#include "cli/status_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "observe/text.hpp"

namespace penstock::cli {
namespace {

using Json = nlohmann::ordered_json;
using Partitions = std::vector<const Json*>;

std::string text(const Json& object, const char* key) {
    const auto& value = object.at(key);
    if (value.is_string()) return value;
    return value.is_null() ? "-" : std::to_string(value.get<std::int64_t>());
}

std::string name(const Json& partition) {
    return text(partition, "topic") + '/' + text(partition, "partition");
}

/// How full a window is, by whichever measure is nearer its limit.
double fullness(const Json& window, const Json& limit) {
    const auto part = [&](const char* measure) {
        return window.at(measure).get<double>() / std::max(limit.at(measure).get<double>(), 1.0);
    };
    return std::min(std::max(part("records"), part("bytes")), 1.0);
}

std::string bar(double part) {
    constexpr int width = 20;
    return fmt::format("[{:.<{}}] ", std::string(std::size_t(std::ceil(part * width)), '#'), width);
}

std::string heading(const Json& pipeline, StatusStyle style) {
    const auto& window = pipeline.at("window");
    const auto& limit = pipeline.at("window_limit");
    const auto mebibytes = [](const Json& load) { return load.at("bytes").get<double>() / 0x1p20; };
    return fmt::format(
        "pipeline {}: group {}, plugin {} {}{}\n"
        "window {}{} of {} records, {:.1f} of {:.1f} MiB; {} of {} calls running\n",
        text(pipeline, "name"), text(pipeline, "group"), text(pipeline, "plugin"),
        text(pipeline, "plugin_version"), pipeline.at("ready").get<bool>() ? "" : " (not ready)",
        style.live ? bar(fullness(window, limit)) : "", text(window, "records"),
        text(limit, "records"), mebibytes(window), mebibytes(limit),
        text(pipeline, "calls_running"), text(pipeline, "concurrency"));
}

std::string table(const Partitions& partitions, const Json& limit, StatusStyle style) {
    std::size_t width = 9;
    for (const auto* each : partitions) width = std::max(width, name(*each).size());
    constexpr auto row = "{:<{}} {:>12} {:>12} {:>10} {:>7}  {}{}\n";
    auto out = fmt::format(row, "PARTITION", width, "COMMITTED", "LOG END", "LAG", "WINDOW",
                           std::string(style.live ? bar(0).size() : 0, ' '), "STATE");
    for (const auto* each : partitions) {
        const auto& window = each->at("window");
        out += fmt::format(row, name(*each), width, text(*each, "committed"),
                           text(*each, "log_end"), text(*each, "lag"), text(window, "records"),
                           style.live ? bar(fullness(window, limit)) : "", text(*each, "state"));
    }
    return out;
}

std::string blocker_lines(const Json& blocker, const std::string& cause) {
    const std::chrono::duration<double> age{blocker.at("age_seconds").get<double>()};
    auto out = fmt::format(
        "  blocker: offset {}, age {}, {}, {} failed attempt(s), {} behind it\n",
        text(blocker, "offset"), observe::spoken(std::chrono::round<core::Duration>(age)),
        text(blocker, "stage"), text(blocker, "attempts"), text(blocker, "waiting_behind"));
    if (const auto error = text(blocker, "last_error"); !cause.ends_with(error)) {
        out += "  error:   " + error + '\n';
    }
    return out;
}

std::string explanation(const std::string& subject, const Json& finding) {
    const auto cause = text(finding, "cause");
    auto out = fmt::format("\n{}: {}\n  cause:   {}\n", subject, text(finding, "state"), cause);
    if (finding.contains("blocker")) out += blocker_lines(finding.at("blocker"), cause);
    out += "  remedy:  " + text(finding, "remedy") + '\n';
    if (finding.contains("more_replicas_help")) {
        out += fmt::format("  More replicas would {}help.\n",
                           finding.at("more_replicas_help").get<bool>() ? "" : "not ");
    }
    return out;
}

/// An outage holds every partition for one reason, so only the first few of a state are explained.
std::string explanations(const Partitions& partitions) {
    constexpr int in_full = 8;
    std::string out;
    std::map<std::string, int> counts;
    for (const auto* each : partitions) {
        if (each->contains("cause") && ++counts[text(*each, "state")] <= in_full) {
            out += explanation(name(*each), *each);
        }
    }
    for (const auto& [state, count] : counts) {
        if (count <= in_full) continue;
        out += fmt::format("\n{} more: {}. --json explains each.\n", count - in_full, state);
    }
    return out;
}

std::string render_pipeline(const Json& pipeline, StatusStyle style) {
    Partitions shown;
    for (const auto& each : pipeline.at("partitions")) shown.push_back(&each);
    if (style.live) {
        std::ranges::stable_partition(shown,
                                      [](const Json* each) { return (*each)["stuck"] == true; });
    }
    const auto hidden = shown.size() - std::min(shown.size(), style.rows);
    shown.resize(shown.size() - hidden);

    auto out = heading(pipeline, style) + '\n';
    out += shown.empty() ? "It owns no partitions.\n"
                         : table(shown, pipeline.at("window_limit"), style);
    if (hidden > 0) out += fmt::format("and {} more\n", hidden);
    for (const auto& trouble : pipeline.at("troubles")) out += explanation("consumer", trouble);
    return out + explanations(shown);
}

}  // namespace

std::string render_status(const Json& status, StatusStyle style) {
    auto out =
        fmt::format("worker {}, penstock {}\n", text(status, "pid"), text(status, "version"));
    for (const auto& each : status.at("pipelines")) out += '\n' + render_pipeline(each, style);
    return out;
}

}  // namespace penstock::cli

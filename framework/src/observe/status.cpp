#include "observe/status.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "observe/health.hpp"
#include "observe/text.hpp"

namespace penstock::observe {
namespace {

// Fields are assigned one by one: a braced list makes an array of each pair, then copies it.
using Json = nlohmann::ordered_json;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json{};
}

Json describe(core::Load load) {
    Json out;
    out["records"] = load.records;
    out["bytes"] = load.bytes;
    return out;
}

Json describe(const core::Blocker& blocker, core::Time now) {
    constexpr std::array stages{"waiting",  "ready",   "parked",      "running",
                                "emitting", "settled", "backing_off", "dead_lettering"};
    static_assert(stages.size() == static_cast<std::size_t>(core::Stage::DeadLettering) + 1);
    Json out;
    out["offset"] = blocker.offset;
    out["age_seconds"] = core::seconds(std::chrono::floor<std::chrono::milliseconds>(
        std::max(now - blocker.admitted_at, core::Duration{})));
    out["stage"] = stages.at(static_cast<std::size_t>(blocker.stage));
    out["attempts"] = blocker.failures;
    out["last_error"] = excerpt(blocker.last_error);
    out["waiting_behind"] = blocker.waiting_behind;
    return out;
}

Json describe(const PartitionDiagnosis& partition, core::Time now) {
    const auto& facts = *partition.facts;
    const auto& state = info(partition.finding.state);
    Json out;
    out["topic"] = printable(facts.id.topic);
    out["partition"] = facts.id.partition;
    out["state"] = state.name;
    out["stuck"] = state.severity == Severity::Stuck;
    out["committed"] = or_null(facts.committed);
    out["log_end"] = or_null(facts.log_end);
    out["lag"] = or_null(partition.lag());
    out["backlog"] = facts.backlog;
    out["window"] = describe(facts.window);
    if (state.severity == Severity::Fine) return out;

    out["cause"] = partition.finding.cause;
    out["remedy"] = printable(partition.remedy());
    out["more_replicas_help"] = partition.more_replicas_help;
    if (facts.blocker) out["blocker"] = describe(*facts.blocker, now);
    return out;
}

Json describe(const Finding& trouble) {
    Json out;
    out["state"] = info(trouble.state).name;
    out["cause"] = trouble.cause;
    out["remedy"] = info(trouble.state).remedy;
    return out;
}

Json describe(const Report& report) {
    using core::Snapshot;
    const auto& settings = report.pipeline.settings();
    Json out;
    out["name"] = printable(settings.name);
    out["group"] = settings.group ? Json(printable(*settings.group)) : Json{};
    out["plugin"] = excerpt(report.pipeline.plugin_name());
    out["plugin_version"] = excerpt(report.pipeline.plugin_version());
    out["ready"] = !why_not_ready(report.consumers);
    out["concurrency"] = settings.options.concurrency;
    out["calls_running"] = report.sum([](const Snapshot& each) { return each.calls_running; });
    out["window"] =
        describe(core::Load{report.sum([](const Snapshot& each) { return each.window.records; }),
                            report.sum([](const Snapshot& each) { return each.window.bytes; })});
    out["window_limit"] = describe(settings.options.window);

    auto& troubles = out["troubles"] = Json::array();
    for (const auto& trouble : report.troubles) troubles.push_back(describe(trouble));
    auto& partitions = out["partitions"] = Json::array();
    for (const auto& each : report.partitions) partitions.push_back(describe(each, report.now));
    return out;
}

}  // namespace

std::string status_json(const Pipelines& pipelines) {
    Json out;
    out["version"] = PENSTOCK_VERSION;
    out["pid"] = getpid();
    auto& list = out["pipelines"] = Json::array();
    for (const auto* pipeline : pipelines) list.push_back(describe(Report{*pipeline}));
    return out.dump() + '\n';
}

}  // namespace penstock::observe

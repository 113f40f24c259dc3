#include "observe/metrics.hpp"

#include <algorithm>

#include "observe/exposition.hpp"
#include "observe/text.hpp"

namespace penstock::observe {
namespace {

using core::Snapshot;
using core::TopicTotals;
using core::Totals;

template <typename Value>
Value total(const Report& report, Value Totals::* field) {
    return report.sum([&](const Snapshot& each) { return each.totals.*field; });
}

core::Histogram total(const Report& report, core::Histogram Totals::* field) {
    core::Histogram merged;
    for (const auto& consumer : report.consumers) merged.merge(consumer->totals.*field);
    return merged;
}

/// Named topics start at zero, since Prometheus sees no increase in a series' first sample.
void add_by_topic(const Series& series, const Report& report, std::uint64_t TopicTotals::* field,
                  const Labels& further = {}) {
    std::map<std::string, std::uint64_t> topics;
    for (const auto& topic : report.pipeline.settings().topics) topics[topic] = 0;
    for (const auto& assignment : report.pipeline.settings().assign) topics[assignment.topic] = 0;
    for (const auto& consumer : report.consumers) {
        for (const auto& [topic, totals] : consumer->totals.topics) topics[topic] += totals.*field;
    }
    for (const auto& [topic, count] : topics) {
        Labels labels{{"topic", topic}};
        labels.insert(labels.end(), further.begin(), further.end());
        series.add(count, std::move(labels));
    }
}

void add_records(Exposition& out, const Report& report) {
    add_by_topic(out.counter("records_received_total", "Records admitted to the window."), report,
                 &TopicTotals::received);
    const auto finished = out.counter("records_finished_total", "Records finished, by how.");
    add_by_topic(finished, report, &TopicTotals::done, {{"outcome", "done"}});
    add_by_topic(finished, report, &TopicTotals::dead_lettered, {{"outcome", "dead_lettered"}});
    add_by_topic(finished, report, &TopicTotals::skipped, {{"outcome", "skipped"}});
    add_by_topic(
        out.counter("records_lost_to_retention_total", "Offsets deleted before they were read."),
        report, &TopicTotals::lost_to_retention);
    add_by_topic(out.counter("log_truncations_total",
                             "Times that a partition went back because its log was cut."),
                 report, &TopicTotals::truncations);
    add_by_topic(out.counter("empty_offsets_total",
                             "Offsets that were compacted, aborted or transaction markers."),
                 report, &TopicTotals::empty_offsets);
    out.counter("fetched_bytes_total", "Bytes fetched from brokers.")
        .add(total(report, &Totals::fetched_bytes));
}

void add_handler(Exposition& out, const Report& report) {
    const auto calls =
        out.counter("handler_calls_total", "Calls that have ended. Each record of a batch counts.");
    calls.add(total(report, &Totals::calls_done), {{"result", "done"}});
    calls.add(total(report, &Totals::calls_retry), {{"result", "retry"}});
    calls.add(total(report, &Totals::calls_unavailable), {{"result", "unavailable"}});
    calls.add(total(report, &Totals::calls_reject), {{"result", "reject"}});
    out.counter("handler_repeated_completions_total",
                "Completions of an asynchronous call that was already complete.")
        .add(total(report, &Totals::repeated_completions));
    out.histogram("handler_duration_seconds", "How long calls took.")
        .add(total(report, &Totals::handler_duration));
    out.histogram("queue_wait_seconds", "How long records waited in the window for a call.")
        .add(total(report, &Totals::queue_wait));
    out.gauge("handler_calls_running", "Calls in flight.").add(report.sum([](const Snapshot& each) {
        return each.calls_running;
    }));

    core::Duration longest{};
    for (const auto& each : report.consumers) longest = std::max(longest, each->longest_call);
    out.gauge("handler_longest_call_seconds", "The age of the oldest call in flight.")
        .add(core::seconds(longest));
}

void add_capacity(Exposition& out, const Report& report) {
    out.gauge("concurrency", "The most calls that may be in flight.")
        .add(report.pipeline.settings().options.concurrency);
    out.gauge("workers", "Threads that call the handler.").add(report.pipeline.workers());
    out.counter("worker_busy_seconds_total", "Time that workers spent in the handler.")
        .add(core::seconds(total(report, &Totals::worker_busy)));
    out.gauge("window_records", "Unfinished records held.")
        .add(report.sum([](const Snapshot& each) { return each.window.records; }));
    out.gauge("window_bytes", "The size of the unfinished records held.")
        .add(report.sum([](const Snapshot& each) { return each.window.bytes; }));
    const auto limit = report.pipeline.settings().options.window;
    out.gauge("window_limit_records", "The most records that the window may hold.")
        .add(limit.records);
    out.gauge("window_limit_bytes", "The most bytes that the window may hold.").add(limit.bytes);
    out.counter("backpressure_seconds_total",
                "Time for which a consumer had records to read and no room for them.")
        .add(core::seconds(total(report, &Totals::backpressure)));
}

void add_group(Exposition& out, const Report& report) {
    const auto commits = out.counter("commits_total", "Commits that were answered.");
    commits.add(total(report, &Totals::commits_ok), {{"result", "ok"}});
    commits.add(total(report, &Totals::commits_failed), {{"result", "failed"}});
    const auto letters = out.counter("dead_letters_total", "Dead letters that were answered.");
    letters.add(total(report, &Totals::dead_letters_ok), {{"result", "ok"}});
    letters.add(total(report, &Totals::dead_letters_failed), {{"result", "failed"}});
    const auto rebalances = out.counter("rebalances_total", "Changes of assignment.");
    rebalances.add(total(report, &Totals::assignments), {{"kind", "assigned"}});
    rebalances.add(total(report, &Totals::revocations), {{"kind", "revoked"}});
    rebalances.add(total(report, &Totals::losses), {{"kind", "lost"}});
    out.gauge("partitions", "Partitions that this worker owns.").add(report.partitions.size());

    const auto troubles = out.gauge("consumer_troubles", "Consumers that have each trouble.");
    for (const auto state : {State::FetchFailing, State::CommitFailing, State::RebalanceLoop,
                             State::PollerStalled, State::ClientFailed}) {
        troubles.add(std::ranges::count(report.troubles, state, &Finding::state),
                     {{"state", std::string{info(state).name}}});
    }
}

void add_partitions(Exposition& out, const Report& report) {
    const auto lag = out.gauge("partition_lag_records", "The log end less the commit.");
    const auto backlog = out.gauge("partition_backlog_records", "Records not yet finished.");
    const auto committed = out.gauge("partition_committed_offset", "The last acknowledged commit.");
    const auto oldest = out.gauge("partition_oldest_unfinished_timestamp_seconds",
                                  "The timestamp of the record that holds the commit back.");
    const auto state = out.gauge("partition_state", "1, for the state that the partition is in.");

    for (const auto& partition : report.partitions) {
        const auto& facts = *partition.facts;
        Labels labels{{"topic", facts.id.topic}, {"partition", std::to_string(facts.id.partition)}};
        if (const auto records = partition.lag()) lag.add(*records, labels);
        backlog.add(facts.backlog, labels);
        if (facts.committed) committed.add(*facts.committed, labels);
        if (facts.blocker && facts.blocker->timestamp >= 0) {
            oldest.add(static_cast<double>(facts.blocker->timestamp) / 1000, labels);
        }
        labels.push_back({"state", std::string{info(partition.finding.state).name}});
        state.add(1, std::move(labels));
    }
}

void add_build(Exposition& out, const Report& report) {
    out.gauge("build_info", "1, with the versions of Penstock and of the plugin.")
        .add(1, {{"version", PENSTOCK_VERSION},
                 {"plugin", excerpt(report.pipeline.plugin_name())},
                 {"plugin_version", excerpt(report.pipeline.plugin_version())}});
}

}  // namespace

std::string metrics_text(const Pipelines& pipelines) {
    Exposition out;
    for (const auto* pipeline : pipelines) {
        const Report report{*pipeline};
        out.begin(printable(pipeline->settings().name));
        for (const auto add :
             {add_records, add_handler, add_capacity, add_group, add_partitions, add_build}) {
            add(out, report);
        }
        for (auto& family : pipeline->plugin_metrics()) out.adopt(std::move(family));
    }
    return std::move(out).text();
}

}  // namespace penstock::observe

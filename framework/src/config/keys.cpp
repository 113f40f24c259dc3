#include "config/keys.hpp"

namespace penstock::config {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t many = 1'000'000'000;
constexpr auto any_map = R"({"type": ["object", "null"]})";
constexpr auto property_map = R"({"type": ["object", "null"], "additionalProperties":
    {"type": ["string", "number", "boolean", "array", "null"]}})";

}  // namespace

std::vector<Key> keys_of(FileDraft& draft) {
    auto& settings = draft.settings;
    return {
        {"kafka.brokers", brokers_field(draft.brokers),
         "Bootstrap addresses, as a list or with commas. Required."},
        {"kafka.properties_file", text_field(draft.properties_file),
         "A Java properties file, as Kafka's own tools take it."},
        {"kafka.properties", map_field(draft.properties, property_map),
         "Client properties for every pipeline, under librdkafka's or Java's names."},
        {"pipelines", map_field(draft.pipelines, any_map),
         "The pipelines that this process runs, by name. Required."},
        {"http.listen", listen_field(settings.listen),
         "Where to serve /metrics, /livez, /readyz and /status, or `off`. Port 0 is any free one."},
        {"shutdown_timeout", duration_field(settings.shutdown_timeout, 1ms),
         "The longest that the process takes to end after SIGTERM."},
        {"log.level", choice_field(settings.log.level, {"debug", "info", "warn", "error"}),
         "The least that is logged: `debug`, `info`, `warn` or `error`."},
        {"log.format", choice_field(settings.log.format, {"text", "json"}),
         "`text`, or `json` for an object a line."},
    };
}

std::vector<Key> keys_of(PipelineDraft& draft) {
    auto& pipeline = draft.pipeline;
    auto& options = pipeline.options;
    return {
        {"group", text_field(pipeline.group),
         "The consumer group. Required, except with `assign`, which commits nothing without it."},
        {"topics", topics_field(pipeline.topics),
         "The topics to subscribe to. Give one of `topics`, `pattern` and `assign`."},
        {"pattern", pattern_field(pipeline.pattern),
         "Subscribe to each topic whose whole name matches this regular expression."},
        {"assign", assign_field(pipeline.assign),
         "Read these partitions without joining a group: `{orders: all, refunds: [0, 1]}`."},
        {"start_from", start_field(pipeline.start_from),
         "Where to start if nothing is committed: `earliest`, `latest`, `error` or a time."},
        {"consumers", count_field(pipeline.consumers, 256),
         "Polling threads, each a member of the group. They divide the window and the rate limit."},
        {"assignor", assignor_field(draft.assignor),
         "`cooperative-sticky`, `range`, `roundrobin`, a list of those two, or `{broker: NAME}` "
         "for the KIP-848 protocol."},
        {"properties", map_field(draft.properties, property_map),
         "Client properties for this pipeline alone."},
        {"handler.plugin", text_field(pipeline.handler.plugin),
         "A built-in's name, or the path of a shared library. Required."},
        {"handler.config", map_field(draft.handler_config, any_map), "The plugin's own settings."},
        {"ordering", choice_field(options.ordering, {"key", "partition", "none"}),
         "What is handled in offset order: each `key`, each `partition`, or `none`."},
        {"concurrency", count_field(pipeline.concurrency, 1'000'000),
         "Calls in flight. By default the plugin's own number, else the usable cores, or 1,000 for "
         "an asynchronous handler. A blocking one may have 10,000."},
        {"timeout", duration_field(options.timeout, 1ms), "The time allowed for one call."},
        {"rate_limit", rate_field(options.rate_limit),
         "The most records to start in a period, such as `2000/s`."},
        {"window.records", count_field(options.window.records, many),
         "The most unfinished records in memory."},
        {"window.bytes", size_field(options.window.bytes, 1 << 10),
         "The most bytes of unfinished records. Prefetch and the producer's queue follow it."},
        {"batch.records", count_field(pipeline.batch_records, many),
         "The most records in a batch, for a batch handler. By default the plugin's own number, "
         "else 500."},
        {"batch.bytes", size_field(options.batch.limit.bytes, 1), "The most bytes in a batch."},
        {"batch.linger", duration_field(options.batch.linger, 0ms),
         "How long a batch that is not full waits for more."},
        {"commit.mode", choice_field(options.commit.sync, {"async", "sync"}),
         "`async`, or `sync` to start no record while a commit is unanswered."},
        {"commit.interval", duration_field(options.commit.interval, 1ms),
         "How often finished offsets are committed."},
        {"commit.every", count_field(options.commit.every, many),
         "Also commit whenever this many records have finished."},
        {"retry.attempts", count_field(options.retry.attempts, many),
         "Calls for one record, the first included, before it is out of attempts."},
        {"retry.backoff", duration_field(options.retry.backoff, 1ms),
         "The wait before the first retry. Later waits grow."},
        {"retry.max_backoff", duration_field(options.retry.max_backoff, 1ms),
         "The longest wait between attempts."},
        {"dead_letter.topic", topic_field(draft.dead_letter.topic),
         "Where a record goes when it is rejected or out of attempts. Without one it is held, and "
         "tried again."},
        {"dead_letter.max_consecutive", count_field(draft.dead_letter.max_consecutive, many),
         "After this many dead letters with no success between, records are held instead."},
        {"drain_timeout", duration_field(pipeline.drain_timeout, 0ms),
         "How long a rebalance or a stop waits for running calls."},
    };
}

}  // namespace penstock::config

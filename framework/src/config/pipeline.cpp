#include "config/pipeline.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "config/client.hpp"
#include "config/pattern.hpp"
#include "config/translate.hpp"
#include "kafka/property_check.hpp"

namespace penstock::config {
namespace {

void check_required(const PipelineDraft& draft, Report& report) {
    const auto& places = draft.places;
    const auto needs = [&](std::string_view what) {
        report.error(draft.place,
                     absl::StrCat("pipeline ", quoted_name(draft.pipeline.name), " needs ", what));
    };
    const auto sources = places.count("topics") + places.count("pattern") + places.count("assign");
    if (sources == 0) needs("topics, pattern or assign, such as `topics: [orders]`");
    if (sources > 1) needs("only one of topics, pattern and assign");
    if (!places.contains("group") && !places.contains("assign")) {
        needs("a group, such as `group: payments`");
    }
    if (!places.contains("handler.plugin")) needs("a plugin, such as `handler: {plugin: jsonl}`");
    if (!places.contains("kafka.brokers")) {
        needs("brokers, such as `kafka: {brokers: \"localhost:9092\"}` at the top of the file");
    }
}

void settle_handler(PipelineDraft& draft, const std::filesystem::path& directory) {
    auto& handler = draft.pipeline.handler;
    if (handler.plugin.empty()) return;
    handler.place = draft.places["handler.plugin"];
    if (absl::StrContains(handler.plugin, '/') || handler.plugin.ends_with(".so")) {
        handler.plugin = (directory / handler.plugin).lexically_normal();
    }
    handler.config =
        draft.handler_config
            ? *draft.handler_config
            : Node{.key = "config", .key_place = handler.place, .place = handler.place};
    handler.config.kind = Node::Kind::Map;
}

void settle_dead_letters(PipelineDraft& draft, Report& report) {
    auto& places = draft.places;
    if (places.contains("dead_letter.max_consecutive") && !places.contains("dead_letter.topic")) {
        report.error(places["dead_letter"], "dead_letter needs a topic, such as orders.dlq");
    }
    if (draft.dead_letter.topic.empty()) return;
    draft.pipeline.options.dead_letter = draft.dead_letter;
    if (draft.pipeline.reads(draft.dead_letter.topic)) {
        report.error(places["dead_letter.topic"],
                     "this pipeline reads its own dead_letter.topic, so a bad record would go "
                     "round for ever; use a topic that it does not read");
    }
}

void settle_options(PipelineDraft& draft, Report& report) {
    auto& places = draft.places;
    auto& options = draft.pipeline.options;
    if (auto& retry = options.retry; retry.backoff > retry.max_backoff) {
        if (!places.contains("retry.backoff")) {
            retry.backoff = retry.max_backoff;
        } else if (!places.contains("retry.max_backoff")) {
            retry.max_backoff = retry.backoff;
        } else {
            report.error(places["retry.backoff"], "retry.backoff must not pass retry.max_backoff");
        }
    }
    if (options.window.records < draft.pipeline.consumers) {
        report.error(places["window.records"],
                     "window.records must be at least the number of consumers, which divide it");
    }
    if (!options.commit.enabled && places.contains("assign") && places.contains("commit")) {
        report.warning(places["commit"], "nothing is committed without a group; add one");
    }
}

PropertySet merged_properties(const PipelineDraft& draft, PropertySet shared,
                              const std::filesystem::path& directory, Report& report) {
    auto merged = translate(properties_of(draft.properties, report), directory, report);
    merged.entries.merge(shared.entries);
    std::erase_if(merged.entries, [](const auto& entry) { return entry.second.value.empty(); });
    return merged;
}

/// Gives each client the properties that are for it.
void divide_properties(const PropertySet& properties, Pipeline& pipeline) {
    auto& consumer = pipeline.consumer_properties;
    auto& producer = pipeline.producer_properties;
    for (const auto& [name, property] : properties.entries) {
        if (kafka::applies_to(kafka::Role::Consumer, name)) consumer[name] = property.value;
        if (kafka::applies_to(kafka::Role::Producer, name)) producer[name] = property.value;
    }
    // An idempotent producer allows only five requests in flight.
    producer.erase("max.in.flight");
    // The broker is to decide whether a dead letter is too large, not the client's default.
    producer.try_emplace("message.max.bytes", "100000000");
    // librdkafka refuses a consumer whose fetches are smaller than this; it reads records of any
    // size all the same.
    const auto fetch_bytes = properties.entries.at("fetch.max.bytes").number();
    consumer["message.max.bytes"] = absl::StrCat(std::min<std::int64_t>(fetch_bytes, 1'000'000));
}

/// Only the plugin knows which of its settings are secret, so none is shown.
void add_hidden_entries(const Node& node, const std::string& name, std::vector<Entry>& entries) {
    if (node.kind != Node::Kind::Map) {
        entries.push_back({name, hidden, node.place});
        return;
    }
    for (const auto& child : node.children) {
        const auto key = child.key.substr(0, std::min<std::size_t>(child.key.find(':'), 80));
        add_hidden_entries(child, absl::StrCat(name, ".", key), entries);
    }
}

}  // namespace

bool Pipeline::reads(const std::string& topic) const {
    return std::ranges::count(topics, topic) > 0 ||
           std::ranges::count(assign, topic, &Assignment::topic) > 0 ||
           (pattern && pattern_matches(*pattern, topic));
}

void add_entries(const std::vector<Key>& keys, const Places& places, const std::string& prefix,
                 std::vector<Entry>& entries) {
    for (const auto& key : keys) {
        auto value = key.field.show();
        if (value.empty()) continue;
        const auto place = places.find(key.path);
        entries.push_back({absl::StrCat(prefix, key.path), std::move(value),
                           place == places.end() ? "default" : place->second});
    }
}

void add_pipeline(const Node& node, const PropertySet& shared, FileDraft& file, Report& report) {
    if (node.key.empty() || node.key.size() > 200 ||
        std::ranges::any_of(node.key, absl::ascii_iscntrl)) {
        report.error(node.key_place, "a pipeline's name must be one line of 1 to 200 characters");
        return;
    }
    auto& settings = file.settings;
    PipelineDraft draft{.pipeline = {node.key}, .place = node.key_place, .brokers = file.brokers};
    const auto keys = keys_of(draft);
    draft.places = read_keys(node, keys, report);
    if (node.kind == Node::Kind::Scalar || node.kind == Node::Kind::List) return;
    if (const auto brokers = file.places.find("kafka.brokers"); brokers != file.places.end()) {
        draft.places.insert(*brokers);
    }

    auto properties = merged_properties(draft, shared, settings.directory, report);
    settle_membership(draft, properties, report);
    settle_fetching(draft.pipeline, properties, report);
    settle_security(properties, report);
    divide_properties(properties, draft.pipeline);
    check_required(draft, report);
    settle_handler(draft, settings.directory);
    settle_dead_letters(draft, report);
    settle_options(draft, report);
    if (draft.places.contains("drain_timeout") &&
        draft.pipeline.drain_timeout >= settings.shutdown_timeout) {
        report.warning(draft.places["drain_timeout"],
                       "shutdown_timeout cuts drain_timeout short at a stop; raise it");
    }

    const auto prefix = absl::StrCat("pipelines.", node.key, ".");
    add_entries(keys, draft.places, prefix, settings.entries);
    if (draft.handler_config) {
        add_hidden_entries(draft.pipeline.handler.config, prefix + "handler.config",
                           settings.entries);
    }
    for (const auto& [name, property] : properties.entries) {
        settings.entries.push_back({absl::StrCat(prefix, "properties.", name),
                                    shown_value(name, property.value), property.place});
    }
    settings.pipelines.push_back(std::move(draft.pipeline));
}

}  // namespace penstock::config

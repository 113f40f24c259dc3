#include "runtime/survey.hpp"

#include <set>

namespace penstock::runtime {

void Survey::step(core::Time now) {
    if (const auto findings = errand_.take()) {
        due_at_ = now + std::chrono::seconds{1};
        if (!findings->topics.ok()) {
            station_.log.complain(
                "survey",
                fmt::format("{}; the brokers are {}", findings->topics.status().message(),
                            station_.settings.consumer_properties.at("bootstrap.servers")));
        } else {
            note(*findings->topics);
        }
        for (const auto& [id, end] : findings->ends.value_or(kafka::ByPartition<std::int64_t>{})) {
            if (auto* partition = station_.engine.find_owned(id))
                partition->tenure->readable_end = end;
        }
    }
    if (!errand_.busy() && due_at_ <= now) set_out();
}

void Survey::note_watermarks() const {
    for (core::Partition* partition : station_.engine.owned()) {
        core::Tenure& tenure = *partition->tenure;
        tenure.log_end =
            std::max(station_.consumer.high_watermark(partition->id), tenure.readable_end);
    }
}

void Survey::assigned(const kafka::Topics& topics) {
    overtaken_ = true;
    for (const auto& [name, topic] : topics) {
        const auto in_topic = [&](const core::Partition* each) { return each->id.topic == name; };
        if (std::ranges::none_of(station_.engine.owned(), in_topic)) ids_[name] = topic.id;
    }
}

std::vector<std::string> Survey::named_topics() const {
    std::vector<std::string> names = station_.settings.topics;
    for (const auto& assignment : station_.settings.assign) names.push_back(assignment.topic);
    return names;
}

void Survey::set_out() {
    const auto named = named_topics();
    std::set<std::string> names{named.begin(), named.end()};
    std::vector<core::TopicPartition> behind;
    for (const core::Partition* partition : station_.engine.owned()) {
        names.insert(partition->id.topic);
        const bool up_to_date = reader_.caught_up(*partition) &&
                                partition->tenure->log_end == partition->tenure->readable_end;
        if (!up_to_date) behind.push_back(partition->id);
    }
    overtaken_ = false;
    errand_.start([&cluster = station_.consumer.cluster(),
                   names = std::vector(names.begin(), names.end()), behind,
                   everything = station_.settings.pattern && !at_start_] {
        auto topics = everything ? cluster.all_topics() : cluster.topics(names);
        if (!topics.ok()) return Findings{topics, topics.status()};
        return Findings{topics, cluster.offsets(behind, {core::Position::Kind::End})};
    });
}

void Survey::note(const kafka::Topics& topics) {
    if (!at_start_) at_start_ = topics;
    latest_ = topics;
    news_ = true;
    for (const auto& name : named_topics()) {
        if (topics.contains(name)) continue;
        station_.log.complain(name,
                              fmt::format("topic {} does not exist: create it, or correct its "
                                          "name; it is picked up when it appears",
                                          name));
    }
    if (overtaken_) return;

    // The client takes a topic that was deleted and made again for the same one, and reads on.
    for (auto& [name, id] : ids_) {
        const auto topic = topics.find(name);
        if (topic == topics.end() || topic->second.id.empty() || topic->second.id == id) continue;
        id = topic->second.id;
        for (core::Partition* partition : station_.engine.owned()) {
            if (partition->id.topic != name) continue;
            station_.log->warn("topic {} was deleted and created again: reading {} from its start",
                               name, partition->id.name());
            station_.engine.truncate(*partition, 0);
        }
    }
}

}  // namespace penstock::runtime

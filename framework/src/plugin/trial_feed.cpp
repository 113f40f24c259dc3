#include "plugin/trial_feed.hpp"

#include <absl/time/clock.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "plugin/bytes.hpp"

namespace penstock::plugin {
namespace {

std::string first_topic(const config::Pipeline& pipeline) {
    if (!pipeline.topics.empty()) return pipeline.topics.front();
    return pipeline.assign.empty() ? "test" : pipeline.assign.front().topic;
}

}  // namespace

TrialFeed::TrialFeed(const config::Pipeline& pipeline, std::span<const Sample> samples,
                     std::span<Fate> fates)
    : samples_{samples}, fates_{fates}, now_{absl::ToUnixMillis(absl::Now())} {
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const Sample& sample = samples[i];
        const core::TopicPartition id{sample.topic.empty() ? first_topic(pipeline) : sample.topic,
                                      sample.partition};
        auto& entries = logs_[id].entries;
        const auto offset = sample.offset.value_or(entries.empty() ? 0 : entries.back().offset + 1);
        entries.push_back({static_cast<std::int64_t>(i), offset});
        fates[i].id = fmt::format("{}@{}", id.name(), offset);
    }
}

std::vector<core::TopicPartition> TrialFeed::partitions() const {
    std::vector<core::TopicPartition> ids;
    ids.reserve(logs_.size());
    for (const auto& [id, log] : logs_) ids.push_back(id);
    return ids;
}

void TrialFeed::assign(core::Engine& engine, const Assigned& partition) {
    Log& log = logs_.at(partition.id);
    std::erase_if(log.entries, [&](Entry entry) {
        if (entry.offset >= partition.start.value_or(0)) return false;
        fates_[static_cast<std::size_t>(entry.index)].reason = "on_assigned started after it";
        return true;
    });
    log.partition = &engine.assign(partition.id, {}, std::nullopt);
}

void TrialFeed::fill(core::Engine& engine) {
    for (auto& [id, log] : logs_) {
        while (log.next < log.entries.size() && engine.room(*log.partition) > 0) {
            admit(engine, *log.partition, log.entries[log.next++]);
        }
    }
}

void TrialFeed::admit(core::Engine& engine, core::Partition& partition, Entry entry) const {
    const Sample& sample = samples_[static_cast<std::size_t>(entry.index)];
    const auto headers = lend(sample.headers);
    const penstock_record view{.key = lend(sample.key),
                               .value = lend(sample.value),
                               .offset = entry.offset,
                               .timestamp = sample.timestamp == 0 ? now_ : sample.timestamp,
                               .topic = partition.id.topic.c_str(),
                               .partition = partition.id.partition,
                               .headers = headers.data(),
                               .header_count = headers.size()};
    engine.admit(partition, {.view = view, .position = entry.index});
}

void TrialFeed::refetch(const core::Partition& partition) {
    Log& log = logs_.at(partition.id);
    const auto next =
        std::ranges::lower_bound(log.entries, partition.tracker.next(), {}, &Entry::index);
    log.next = static_cast<std::size_t>(next - log.entries.begin());
}

bool TrialFeed::finished() const {
    return std::ranges::all_of(logs_, [](const auto& each) {
        const Log& log = each.second;
        return log.next == log.entries.size() &&
               log.partition->tracker.unfinished().first() == nullptr;
    });
}

std::vector<std::size_t> TrialFeed::finished_samples() const {
    std::vector<std::size_t> indexes;
    for (const auto& [id, log] : logs_) {
        std::set<std::int64_t> unfinished;
        for (const core::Record& record : log.partition->tracker.unfinished()) {
            unfinished.insert(record.position);
        }
        for (const Entry entry : std::span{log.entries}.first(log.next)) {
            if (unfinished.contains(entry.index)) continue;
            indexes.push_back(static_cast<std::size_t>(entry.index));
        }
    }
    return indexes;
}

}  // namespace penstock::plugin

#include "plugin/trial_feed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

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
    : samples_{samples}, fates_{fates} {
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const Sample& sample = samples[i];
        const core::TopicPartition id{sample.topic.empty() ? first_topic(pipeline) : sample.topic,
                                      sample.partition};
        Log& log = logs_[id];
        log.last_offset = sample.offset.value_or(log.last_offset + 1);
        entries_.push_back({&log, log.last_offset});
        fates[i].id = fmt::format("{}@{}", id.name(), log.last_offset);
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
    log.start = partition.start.value_or(0);
    log.partition = &engine.assign(partition.id, {}, std::nullopt);
}

void TrialFeed::fill(core::Engine& engine) {
    for (; next_ < entries_.size(); ++next_) {
        const auto [log, offset] = entries_[next_];
        if (offset < log->start) {
            fates_[next_].reason = "on_assigned started after it";
        } else if (!admitted(next_)) {
            if (engine.room(*log->partition) == 0) return;
            admit(engine, next_);
        }
    }
}

bool TrialFeed::admitted(std::size_t index) const {
    const auto [log, offset] = entries_[index];
    return offset >= log->start && std::cmp_less(index, log->partition->tracker.next());
}

void TrialFeed::admit(core::Engine& engine, std::size_t index) const {
    const Sample& sample = samples_[index];
    core::Partition& partition = *entries_[index].log->partition;
    const auto headers = lend(sample.headers);
    const penstock_record view{.key = lend(sample.key),
                               .value = lend(sample.value),
                               .offset = entries_[index].offset,
                               .timestamp = sample.timestamp,
                               .topic = partition.id.topic.c_str(),
                               .partition = partition.id.partition,
                               .headers = headers.data(),
                               .header_count = headers.size()};
    engine.admit(partition, {.view = view, .position = static_cast<std::int64_t>(index)});
}

void TrialFeed::refetch(const core::Partition& partition) {
    next_ = std::min(next_, static_cast<std::size_t>(partition.tracker.next()));
}

bool TrialFeed::finished() const {
    return next_ == entries_.size() && std::ranges::all_of(logs_, [](const auto& each) {
               return each.second.partition->tracker.unfinished().first() == nullptr;
           });
}

std::vector<std::size_t> TrialFeed::finished_samples() const {
    std::set<std::size_t> unfinished;
    for (const auto& [id, log] : logs_) {
        for (const core::Record& record : log.partition->tracker.unfinished()) {
            unfinished.insert(static_cast<std::size_t>(record.position));
        }
    }
    std::vector<std::size_t> indexes;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        if (admitted(i) && !unfinished.contains(i)) indexes.push_back(i);
    }
    return indexes;
}

}  // namespace penstock::plugin

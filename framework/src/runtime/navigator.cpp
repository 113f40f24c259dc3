#include "runtime/navigator.hpp"

namespace penstock::runtime {

void Navigator::step(core::Time now, bool rebalancing) {
    if (const auto bounds = errand_.take()) {
        if (!recovering_) {
            finish_seek(*bounds);
        } else if (bounds->ok()) {
            for (const auto& stray : reader_.strays()) recover(stray, **bounds);
        } else {
            station_.log.complain("recover", bounds->status().message());
            retry_at_ = now + std::chrono::milliseconds{500};
        }
    }

    std::vector<core::TopicPartition> partitions;
    while (!requests_.empty() && requests_.front().command.kind != core::Command::Kind::Seek) {
        answer(station_.engine.execute(requests_.front().command));
    }
    if (errand_.busy()) return;
    recovering_ = requests_.empty() || rebalancing;
    if (recovering_) {
        if (retry_at_ > now) return;
        for (const auto& stray : reader_.strays()) partitions.push_back(stray.id);
        if (!partitions.empty()) look_up(partitions, {});
        return;
    }
    for (const core::Partition* partition : station_.engine.owned()) {
        if (requests_.front().command.covers(partition->id)) partitions.push_back(partition->id);
    }
    look_up(partitions, requests_.front().command.position);
}

void Navigator::dismiss() {
    while (!requests_.empty()) answer({});
}

void Navigator::look_up(std::vector<core::TopicPartition> partitions, core::Position target) {
    using enum core::Position::Kind;
    errand_.start([&cluster = station_.consumer.cluster(), partitions = std::move(partitions),
                   target]() -> absl::StatusOr<Bounds> {
        auto starts = cluster.offsets(partitions, {Start});
        if (!starts.ok()) return starts.status();
        auto ends = cluster.offsets(partitions, {End});
        if (!ends.ok()) return ends.status();
        auto targets = target.kind == Timestamp ? cluster.offsets(partitions, target)
                       : target.kind == End     ? ends
                                                : starts;
        if (!targets.ok()) return targets.status();
        if (target.kind == Offset) {
            for (auto& [id, offset] : *targets) offset = target.value;
        }
        return Bounds{*starts, *ends, *targets};
    });
}

void Navigator::finish_seek(const absl::StatusOr<Bounds>& bounds) {
    const core::Command& command = requests_.front().command;
    std::vector<core::Effect> effects;
    for (core::Partition* partition : station_.engine.owned()) {
        if (!command.covers(partition->id)) continue;
        effects.push_back(bounds.ok() ? seek(*partition, command, *bounds)
                                      : core::Effect{partition->id, true,
                                                     std::string{bounds.status().message()}});
    }
    answer(std::move(effects));
}

core::Effect Navigator::seek(core::Partition& partition, const core::Command& command,
                             const Bounds& bounds) {
    const auto& id = partition.id;
    if (partition.tenure->draining || !bounds.targets.contains(id)) {
        return {id, true, "it is moving between consumers; try again"};
    }
    const std::int64_t to = bounds.targets.at(id);
    if (to < bounds.starts.at(id) || to > bounds.ends.at(id)) {
        return {id, true,
                fmt::format("offset {} is outside the log, which runs from {} to {}", to,
                            bounds.starts.at(id), bounds.ends.at(id))};
    }
    const std::int64_t from = partition.tracker.commit_point();
    if (!command.preview) station_.engine.seek(partition, to);
    return {id, false,
            fmt::format("{} from offset {} to {}, {} {} offset(s)",
                        command.preview ? "would seek" : "seeking", from, to,
                        to > from ? "passing over" : "repeating", std::abs(to - from))};
}

void Navigator::recover(const Reader::Stray& stray, const Bounds& bounds) {
    core::Partition* partition = station_.engine.find_owned(stray.id);
    if (partition == nullptr || !bounds.starts.contains(stray.id)) return;
    const std::int64_t position = partition->tracker.next();
    const std::int64_t start = bounds.starts.at(stray.id);
    const auto trouble =
        fmt::format("offset {} of {} is out of range, as the log runs from {} to {}", position,
                    stray.id.name(), start, bounds.ends.at(stray.id));
    if (!station_.settings.start_from) {
        station_.log.give_up(trouble + ", and start_from is `error`: reset the group's offset");
    } else if (position < start) {
        station_.log->error(
            "{}: {} offset(s) were lost to retention before they were read; going on "
            "from the log start",
            trouble, partition->tracker.unread(start));
        station_.engine.lose_to_retention(*partition, start);
    } else {
        // With no word of where the log was cut, any record in it may be new.
        const std::int64_t to = std::max(stray.error.truncated_at.value_or(start), start);
        station_.log->warn("{}: it was truncated or made again; going back to offset {}", trouble,
                           to);
        station_.engine.truncate(*partition, to);
    }
}

void Navigator::answer(std::vector<core::Effect> effects) {
    const Request request = std::move(requests_.front());
    requests_.pop_front();
    if (!request.command.preview && request.command.kind != core::Command::Kind::Commit) {
        for (const auto& effect : effects) {
            station_.log->log(effect.refused ? spdlog::level::warn : spdlog::level::info,
                              "{}: {}{}", effect.partition.name(),
                              effect.refused ? "refused: " : "", effect.text);
        }
    }
    if (request.answer) request.answer(std::move(effects));
}

}  // namespace penstock::runtime

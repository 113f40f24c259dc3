#include "runtime/starts.hpp"

#include <algorithm>

namespace penstock::runtime {
namespace {

using Offsets = kafka::ByPartition<std::int64_t>;

template <typename Value>
const Value* lookup(const kafka::ByPartition<Value>& values, const core::TopicPartition& id) {
    const auto entry = values.find(id);
    return entry != values.end() ? &entry->second : nullptr;
}

bool existed(const core::TopicPartition& id, const kafka::Topics& then, const kafka::Topics& now) {
    const auto old = then.find(id.topic);
    if (old == then.end() || id.partition >= old->second.partitions) return false;
    const auto current = now.find(id.topic);
    return old->second.id.empty() || current == now.end() || current->second.id == old->second.id;
}

/// Where `start_from` puts the partitions that have no commit.
absl::StatusOr<Offsets> first_offsets(const Station& station,
                                      std::vector<core::TopicPartition> partitions,
                                      const kafka::Topics& at_start, const kafka::Topics& topics) {
    const auto start_from = station.settings.start_from;
    if (!start_from) return Offsets{};
    const auto appeared = std::ranges::partition(partitions, [&](const auto& id) {
        return start_from->kind != core::Position::Kind::End || existed(id, at_start, topics);
    });
    const auto& cluster = station.consumer.cluster();
    auto offsets = cluster.offsets({partitions.begin(), appeared.begin()}, *start_from);
    if (!offsets.ok()) return offsets;
    auto beginnings = cluster.offsets(appeared, {core::Position::Kind::Start});
    if (beginnings.ok()) beginnings->merge(*offsets);
    return beginnings;
}

core::Checkpoint inherit(const Station& station, const core::TopicPartition& id,
                         const kafka::Committed& committed) {
    auto checkpoint = core::decode_metadata(committed.offset, committed.metadata);
    if (!checkpoint) {
        station.log->warn(
            "ignoring the commit metadata of {}, which is not Penstock's, is damaged or "
            "is for another offset: everything from offset {} will run",
            id.name(), committed.offset);
        checkpoint = {.offset = committed.offset};
    }
    checkpoint->leader_epoch = committed.leader_epoch;
    return *std::move(checkpoint);
}

absl::StatusOr<Start> choose(const Station& station, const plugin::Assigned& assigned,
                             const kafka::Committed* committed, const std::int64_t* first) {
    const auto& id = assigned.id;
    if (assigned.start < 0 && assigned.start) {
        return absl::FailedPreconditionError("on_assigned chose a negative offset for " +
                                             id.name());
    }
    if (assigned.start) return Start{id, {.offset = *assigned.start}};
    if (committed != nullptr) return Start{id, inherit(station, id, *committed), committed->offset};
    if (first != nullptr) return Start{id, {.offset = *first}};
    return absl::FailedPreconditionError(
        "no offset is committed for " + id.name() +
        ", and start_from is `error`: commit one, or set start_from to earliest or latest");
}

}  // namespace

absl::StatusOr<Starts> find_starts(const Station& station,
                                   std::span<const core::TopicPartition> partitions,
                                   const kafka::Topics& at_start) {
    const auto& cluster = station.consumer.cluster();
    std::vector<std::string> names;
    for (const auto& id : partitions) {
        if (names.empty() || names.back() != id.topic) names.push_back(id.topic);
    }
    auto topics = cluster.topics(names);
    if (!topics.ok()) return topics.status();
    const auto committed = station.settings.group ? cluster.committed(partitions)
                                                  : kafka::ByPartition<kafka::Committed>{};
    if (!committed.ok()) return committed.status();

    std::vector<plugin::Assigned> assigned;
    std::vector<core::TopicPartition> uncommitted;
    for (const auto& id : partitions) {
        const auto* commit = lookup(*committed, id);
        assigned.push_back({id, commit != nullptr ? std::optional{commit->offset} : std::nullopt});
        if (commit == nullptr) uncommitted.push_back(id);
    }
    const auto firsts = first_offsets(station, uncommitted, at_start, *topics);
    if (!firsts.ok()) return firsts.status();
    // One partition with no leader must not keep the others waiting, unless the ends are needed.
    const auto ends = cluster.offsets(partitions, {core::Position::Kind::End});
    if (!ends.ok() && station.run.until_end) return ends.status();

    // Last, so that the hook is not called again because a broker did not answer.
    if (const auto failure = station.plugin.on_assigned(assigned)) {
        return absl::UnavailableError("on_assigned failed: " + *failure);
    }
    Starts starts{.topics = *std::move(topics)};
    for (const auto& each : assigned) {
        auto start = choose(station, each, lookup(*committed, each.id), lookup(*firsts, each.id));
        if (!start.ok()) {
            // These will never be read, and the plugin may have taken something for them.
            std::ignore = station.plugin.on_revoked(partitions);
            return start.status();
        }
        if (ends.ok()) start->end = ends->at(each.id);
        starts.partitions.push_back(*std::move(start));
    }
    return starts;
}

}  // namespace penstock::runtime

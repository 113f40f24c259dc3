// What becomes of the engine's actions.

#include "simulation/member.hpp"

namespace penstock::simulation {

void Member::run(core::Job& job) {
    ++actions_;
    workers_.run(job);
}

void Member::commit(std::span<const core::Commit> commits) {
    ++actions_;
    world_.require(!std::exchange(committing_, true), "one commit is in flight at a time");
    std::vector<Group::Part> parts;
    for (const auto& [partition, offset, leader_epoch, metadata, revision] : commits) {
        const Reader& reader = readers_[partition->id.partition];
        world_.require(reader.owned(), "only an owner commits");
        // A real log that is cut and regrows under a commit with no epoch goes unnoticed. That is
        // Kafka's limit, so the model supplies the epoch.
        const std::int32_t epoch = leader_epoch >= 0 ? leader_epoch : reader.epoch;
        parts.push_back({reader.grant, {offset, leader_epoch, metadata, epoch}});
    }
    // It travels on after a crash, and can be overtaken by the next owner's.
    const Duration delay = world_.latency() * (world_.trouble(5) ? 20 : 1);
    world_.timeline.after(delay, [this, parts = std::move(parts)] {
        after(world_.latency(), [this, kind = group_.commit(*this, parts)] {
            committing_ = false;
            engine().commit_answered({kind});
        });
    });
}

void Member::produce(const core::Message& message, core::Record& cause) {
    ++actions_;
    const bool letter = message.topic != "out";
    auto attempt = static_cast<Journal::Attempt>(message.timestamp);
    if (letter) {
        world_.require(world_.entry_of(cause).blamed || skipped(cause),
                       "a dead letter is its record's own fault");
        attempt = world_.journal.begin(cause.partition, {.offset = cause.offset, .consumer = id_});
    }
    after(world_.latency(), [this, letter, attempt, &cause] {
        const bool written = !world_.trouble(world_.scenario.refused_messages);
        world_.trace("member {}: {} of {}@{} {}", id_, letter ? "dead letter" : "message",
                     cause.partition, cause.offset, written ? "written" : "refused");
        if (letter) {
            world_.journal.end(attempt, written);
        } else if (written) {
            world_.journal.acknowledge(attempt);
        } else {
            world_.entry_of(cause).blamed = true;
        }
        engine().delivered(cause, {written ? core::Verdict::Done : core::Verdict::Retry});
    });
}

void Member::refetch(core::Partition& partition) {
    ++actions_;
    Reader& reader = readers_[partition.id.partition];
    const Duration delay = world_.latency();
    reader.position = partition.tracker.next();
    reader.fetched_at = world_.timeline.now() + delay;
    world_.trace("member {} reads {} from offset {}", id_, partition.id.partition, reader.position);
    after(delay, [this] { notify(); });
}

void Member::report(core::Incident incident, const core::Record* record) {
    if (incident != core::Incident::Dropped) return;
    world_.require(skipped(*record), "only what an operator skipped is dropped");
    world_.journal.end(
        world_.journal.begin(record->partition, {.offset = record->offset, .consumer = id_}), true);
}

bool Member::skipped(const core::Record& record) const {
    return world_.entry_of(record).skipped ||
           (record.condemned && readers_[record.partition].missed_truncation);
}

}  // namespace penstock::simulation

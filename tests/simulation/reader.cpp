#include "simulation/reader.hpp"

#include <array>

namespace penstock::simulation {
namespace {

void offer(const World& world, core::Engine& engine, core::Partition& partition,
           const Entry& entry) {
    static constexpr std::array<char, 4096> zeros{};
    const auto* key = entry.key != 0 ? reinterpret_cast<const char*>(&entry.key) : nullptr;
    const bool epochs = world.scenario.epochs;
    engine.admit(partition, {.view = {.key = {key, key != nullptr ? sizeof entry.key : 0},
                                      .value = {zeros.data(), entry.size},
                                      .offset = entry.serial,
                                      // Producers' clocks need not ascend.
                                      .timestamp = epochs ? entry.serial * 7 % 10 : entry.serial,
                                      .topic = partition.id.topic.c_str(),
                                      .partition = partition.id.partition},
                             .position = entry.offset,
                             .leader_epoch = epochs ? Log::epoch_of(entry.serial) : -1});
}

}  // namespace

bool Reader::has_news(const World& world) const {
    const Log& log = world.logs[grant.partition];
    return owned() && fetched_at <= world.timeline.now() &&
           (position < log.end() || epoch != log.epoch());
}

void Reader::read(World& world, core::Engine& engine, std::size_t room) {
    const Log& log = world.logs[grant.partition];
    // A client notices a truncation only if it cuts below its position.
    const std::int64_t intact = log.intact(epoch, position);
    if (std::exchange(epoch, log.epoch()) != log.epoch() && intact == position) {
        missed_truncation = true;
    }
    if (intact < position) return engine.truncate(*partition, intact);
    if (position < log.start()) return engine.lose_to_retention(*partition, log.start());

    const auto entries = log.from(position);
    const auto taken = entries.first(std::min(entries.size(), 1 + world.random.below(room)));
    for (const Entry& entry : taken) offer(world, engine, *partition, entry);
    if (world.random.percent(world.scenario.repeated_deliveries)) {
        for (const Entry& entry : taken) offer(world, engine, *partition, entry);
    }
    position = taken.size() < entries.size() ? taken.back().offset + 1 : log.end();
    if (position == log.end()) engine.reach_end(*partition, position);
}

}  // namespace penstock::simulation

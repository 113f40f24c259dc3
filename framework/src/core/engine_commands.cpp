// What operators and handlers' own code can ask of the engine.

#include <absl/strings/str_cat.h>

#include "core/engine.hpp"

namespace penstock::core {
namespace {

/// Whether `later` covers every partition that `earlier` does.
bool supersedes(const Command& later, const Command& earlier) {
    return (!later.topic || later.topic == earlier.topic) &&
           (!later.partition || later.partition == earlier.partition);
}

Record* find_unfinished(const Partition& partition, std::int64_t offset) {
    for (Record& record : partition.tracker.unfinished()) {
        if (record.position == offset) return &record;
    }
    return nullptr;
}

/// Why the offset cannot be skipped, or null.
const char* objection(const Partition& partition, std::int64_t offset, const Record* record) {
    if (partition.tenure->draining) return "is being handed to another consumer";
    if (record != nullptr) {
        if (record->stage == Stage::DeadLettering) return "is already being dead-lettered";
        if (record->in_use() || record->stage == Stage::Settled) return "is still running";
        return nullptr;
    }
    if (offset < partition.tracker.next() || partition.tracker.inherits(offset)) {
        return "is already finished";
    }
    return offset >= partition.tenure->log_end.value_or(0) ? "is past the log end" : nullptr;
}

}  // namespace

std::vector<Effect> Engine::execute(const Command& command) {
    using enum Command::Kind;
    if (command.kind == Pause || command.kind == Resume) {
        std::erase_if(pauses_, [&](const Command& old) { return supersedes(command, old); });
        pauses_.push_back(command);
    }
    if (command.kind == Retry) failures_.reset();
    if (command.kind == Commit) committer_.request();

    std::vector<Effect> effects;
    for (Partition* partition : owned_) {
        if (!command.covers(partition->id)) continue;
        Effect& effect = effects.emplace_back(partition->id);
        switch (command.kind) {
            case Pause:
            case Resume:
                set_paused(*partition, command.kind == Pause);
                effect.text = command.kind == Pause ? "paused" : "resumed";
                break;
            case Retry:
                effect.text = absl::StrCat("trying ", scheduler_.hasten(*partition),
                                           " failed record(s) again now");
                break;
            case Skip:
                effect = skip(*partition, command);
                break;
            case Commit:
                effect.text = "committing";
                break;
            case Seek:
                invariant(false, "a seek is resolved before it reaches the engine");
        }
    }
    if (command.kind == Pause && !effects.empty()) dispatcher_.recall();
    return effects;
}

void Engine::set_paused(Partition& partition, bool paused) {
    partition.tenure->paused = paused;
    partition.share.may_borrow = !paused;
    scheduler_.regate(partition);
}

Effect Engine::skip(Partition& partition, const Command& command) {
    // A record that is only queued for a worker is not running, and may be skipped.
    dispatcher_.recall();
    const std::int64_t offset = command.position.value;
    Record* record = find_unfinished(partition, offset);
    if (const char* reason = objection(partition, offset, record)) {
        return {partition.id, true, absl::StrCat("offset ", offset, " ", reason)};
    }

    const auto& dead_letter = context_.options.dead_letter;
    const std::string text =
        absl::StrCat(command.preview ? "would skip" : "skipping", " offset ", offset,
                     record != nullptr && record->leads ? "" : " when its turn comes",
                     dead_letter ? ", writing it to " + dead_letter->topic + " first"
                                 : ", with no copy: there is no dead-letter topic");
    if (command.preview) return {partition.id, false, text};
    if (record != nullptr) {
        scheduler_.condemn(*record);
    } else {
        partition.tenure->condemned.insert(offset);
    }
    return {partition.id, false, text};
}

}  // namespace penstock::core

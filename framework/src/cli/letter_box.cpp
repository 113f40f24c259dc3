#include "cli/letter_box.hpp"

#include <algorithm>

namespace penstock::cli {
namespace {

config::Pipeline with_dead_letters(const config::Settings& settings,
                                   const std::optional<std::string>& name) {
    auto pipelines = settings.pipelines;
    if (name) {
        std::erase_if(pipelines, [&](const auto& each) { return each.name != *name; });
        if (pipelines.empty()) throw UsageError{"the file has no pipeline named " + *name};
    }
    std::erase_if(pipelines, [](const auto& each) { return !each.options.dead_letter; });
    if (pipelines.empty()) {
        throw config::Error{"there are no dead letters to read: dead_letter.topic is not set"};
    }
    if (pipelines.size() > 1) {
        throw UsageError{"several pipelines have dead letters: choose one, as with --pipeline " +
                         pipelines.front().name};
    }
    config::Pipeline& pipeline = pipelines.front();
    // It is a running worker's, and no command here joins a group.
    pipeline.consumer_properties.erase("group.instance.id");
    return std::move(pipeline);
}

bool covers(const core::Checkpoint& checkpoint, const penstock_record& stored) {
    if (stored.offset < checkpoint.offset) return true;
    const auto& ranges = checkpoint.finished;
    const auto range = std::ranges::upper_bound(ranges, stored.offset, {}, &core::Range::end);
    // A newer record has reused the offset, after the log was cut.
    return range != ranges.end() && range->begin <= stored.offset &&
           stored.timestamp <= checkpoint.newest.timestamp;
}

/// Makes a checkpoint of a partition's records, taken in order.
struct Tally {
    void add(const core::Incoming& record, bool finished) {
        auto& [offset, ranges, newest, leader_epoch] = checkpoint;
        newest = {std::max(newest.leader_epoch, record.leader_epoch),
                  std::max(newest.timestamp, record.view.timestamp)};
        if (finished && after_unfinished) ranges.push_back({record.position, 0});
        if (finished || !after_unfinished) {
            (ranges.empty() ? offset : ranges.back().end) = record.position + (finished ? 1 : 0);
        }
        after_unfinished = !finished;
    }

    core::Checkpoint checkpoint;
    bool after_unfinished = false;
};

}  // namespace

LetterBox::LetterBox(const config::Settings& settings, const DeadLetterArguments& arguments)
    : filter_{arguments},
      pipeline_{with_dead_letters(settings, arguments.pipeline)},
      shares_group_{!pipeline_.group || std::ranges::count(settings.pipelines, pipeline_.group,
                                                           &config::Pipeline::group) > 1},
      ledger_group_{pipeline_.group.value_or("penstock") +
                    (shares_group_ ? '.' + pipeline_.name : "") + ".replay"},
      ledger_{reader(ledger_group_).checkpoints()} {}

std::string LetterBox::replay_group() const {
    return filter_.matches_all() ? ledger_group_ : ledger_group_ + '.' + filter_.fingerprint();
}

void LetterBox::each(bool with_replayed, const Visitor& visit) const {
    const auto letters = reader(ledger_group_);
    bool more = true;
    for (const auto& [partition, checkpoint] : ledger_) {
        letters.read(partition, with_replayed ? 0 : checkpoint.offset, [&](const auto& record) {
            const auto letter = with_replayed ? ours(record.view) : due(record.view);
            if (letter && filter_.matches(*letter)) more = visit(*letter, replayed(record.view));
            return more;
        });
        if (!more) return;
    }
}

std::optional<Letter> LetterBox::due(const penstock_record& stored) const {
    auto letter = ours(stored);
    if (!letter || replayed(stored) || !filter_.matches(*letter)) return std::nullopt;
    return letter;
}

void LetterBox::settle() const {
    if (filter_.matches_all()) return;
    const auto letters = reader(ledger_group_);
    const auto progress = reader(replay_group()).checkpoints();
    auto ledger = letters.checkpoints();
    for (auto& [partition, checkpoint] : ledger) {
        Tally tally{{.offset = checkpoint.offset}};
        letters.read(partition, checkpoint.offset, [&](const core::Incoming& record) {
            const auto letter = ours(record.view);
            const bool ran =
                letter && filter_.matches(*letter) && covers(progress.at(partition), record.view);
            tally.add(record, !letter || ran || covers(checkpoint, record.view));
            return true;
        });
        checkpoint = std::move(tally.checkpoint);
    }
    std::erase_if(ledger, [](const auto& entry) {
        return entry.second.offset == 0 && entry.second.finished.empty();
    });
    letters.commit(ledger);
}

kafka::TopicReader LetterBox::reader(const std::string& group) const {
    return {pipeline_.consumer_properties, group, topic()};
}

std::optional<Letter> LetterBox::ours(const penstock_record& stored) const {
    auto letter = Letter::of(stored);
    if (!letter || letter->group != pipeline_.group.value_or("")) return std::nullopt;
    if (shares_group_ && !pipeline_.reads(std::string{letter->topic})) return std::nullopt;
    return letter;
}

bool LetterBox::replayed(const penstock_record& stored) const {
    const auto checkpoint = ledger_.find(stored.partition);
    return checkpoint != ledger_.end() && covers(checkpoint->second, stored);
}

}  // namespace penstock::cli

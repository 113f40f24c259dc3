#include "core/scheduler.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/dead_letter.hpp"

namespace penstock::core {
namespace {

constexpr std::size_t longest_reason = 1000;

/// Without cutting a UTF-8 character in two.
std::string shortened(const std::string& reason) {
    std::size_t length = std::min(reason.size(), longest_reason);
    while (length > 0 && (reason[length] & 0xC0) == 0x80) --length;
    return reason.substr(0, length);
}

void note_failure(Record& record, Result& result) {
    const Report& report = result.details();
    History& history = record.past();
    history.verdict = result.verdict;
    history.reason = shortened(report.reason);
    history.retry_after = report.retry_after;
}

bool is_failure(Verdict verdict) { return verdict != Verdict::Done && verdict != Verdict::None; }

/// What a message costs the producer, its own bookkeeping included.
std::size_t weight(const Message& message) {
    const auto size = [](const auto& bytes) { return bytes ? bytes->size() : 0; };
    std::size_t bytes = 256 + size(message.key) + size(message.value);
    for (const auto& header : message.headers)
        bytes += 64 + header.name.size() + size(header.value);
    return bytes;
}

/// Where a record goes that has no verdict to act on. A job takes along what waits behind its
/// leader, and one that was given up must not run again.
Stage stage_without_verdict(const Record& record) {
    return abandoned(record) ? Stage::Settled : Stage::Waiting;
}

/// The later records of the lane must run again, whatever their calls report.
void void_followers(const Record& failed) {
    for (Record* record = failed.next_in_lane; record != nullptr && record->stage != Stage::Waiting;
         record = record->next_in_lane) {
        record->verdict = Verdict::None;
        record->voided = record->in_use();
        if (!record->voided) record->stage = stage_without_verdict(*record);
    }
}

}  // namespace

void Scheduler::admit(Partition& partition, const Incoming& incoming) {
    lanes_.prefetch(Lanes::hash(&partition, incoming.upcoming_key));
    Record& record = Record::copy_of(incoming);
    record.home = &partition;
    record.turn = ++turns_;
    record.admitted_at = context_.now;
    auto& condemned = partition.tenure->condemned;
    record.condemned = !condemned.empty() && condemned.erase(record.position) > 0;
    partition.tracker.add(record);
    window_.add(partition.share, record.bytes);
    lanes_.append(record);
    if (record.leads) advance(&record);
}

void Scheduler::land(Record& record, Result result) {
    invariant(record.stage == Stage::Running, "only a running record lands");
    record.stage = Stage::Settled;
    record.verdict = record.voided || abandoned(record) ? Verdict::None : result.verdict;
    if (is_failure(record.verdict)) {
        note_failure(record, result);
    } else if (record.verdict == Verdict::Done && result.report) {
        for (const Message& message : result.report->emitted) send(message, record);
    }
    if (record.unanswered > 0) {
        record.stage = Stage::Emitting;
    } else {
        settle(record);
    }
}

void Scheduler::delivered(Record& record, Result result) {
    invariant(record.unanswered > 0, "a delivery answers a message");
    if (--record.unanswered == 0) unanswered_bytes_ -= std::exchange(record.unanswered_bytes, 0);
    if (record.stage == Stage::DeadLettering) return letter_answered(record, result);

    if (record.verdict == Verdict::Done && result.verdict != Verdict::Done) {
        record.verdict = result.verdict;
        note_failure(record, result);
    }
    if (record.unanswered == 0) settle(record);
}

void Scheduler::expire() {
    while (next_expiry() <= context_.now) {
        Record& record = *timers_.extract(timers_.begin()).mapped();
        if (record.home->tenure->draining) {
            record.stage = Stage::Parked;
        } else if (record.stage == Stage::DeadLettering || failures_.gives_up_on(*record.history)) {
            send_dead_letter(record);
        } else {
            // To the back, so that failing records take turns with each other and with new ones.
            record.turn = ++turns_;
            advance(&record);
        }
    }
}

template <typename Predicate>
std::size_t Scheduler::hasten_if(Predicate chosen) {
    std::vector<Record*> records;
    std::erase_if(timers_, [&](const auto& timer) {
        if (!chosen(*timer.second)) return false;
        records.push_back(timer.second);
        return true;
    });
    for (Record* record : records) timers_.emplace(context_.now, record);
    return records.size();
}

std::size_t Scheduler::hasten(const Partition& partition) {
    return hasten_if([&](const Record& record) { return record.home == &partition; });
}

void Scheduler::regate(Partition& partition) {
    const bool open = partition.open();
    bool parked_any = false;
    for (Record& record : partition.tracker.unfinished()) {
        if (record.stage != (open ? Stage::Parked : Stage::Ready)) continue;
        record.stage = open ? Stage::Ready : Stage::Parked;
        if (open) ready_.push(record);
        parked_any = !open;
    }
    if (parked_any) ready_.remove_if([](const Record& r) { return r.stage == Stage::Parked; });
}

void Scheduler::condemn(Record& record) {
    record.condemned = true;
    if (!record.leads) return;
    ready_.remove_if([&](const Record& other) { return &other == &record; });
    std::erase_if(timers_, [&](const auto& timer) { return timer.second == &record; });
    advance(&record);
}

void Scheduler::abandon(Partition& partition, std::int64_t offset) {
    const Record* last_kept = partition.abandoned.last();
    partition.tracker.rewind(offset, partition.abandoned);
    if (partition.abandoned.last() == last_kept) return;

    std::vector<Record*> leaders;
    for (Record& record : partition.abandoned) {
        record.abandoned.store(true, std::memory_order_relaxed);
        if (record.leads) leaders.push_back(&record);
    }
    for (Record& record : partition.tracker.unfinished()) {
        if (record.leads) leaders.push_back(&record);
    }
    const auto leaves = [](const Record& record) { return abandoned(record) && !record.in_use(); };
    for (Record* leader : leaders) lanes_.prune(*leader, leaves);
    ready_.remove_if(leaves);
    std::erase_if(timers_, [&](const auto& timer) { return leaves(*timer.second); });

    for (Record* next = partition.abandoned.first(); next != nullptr;) {
        Record& record = *std::exchange(next, next->next);
        if (record.in_use()) continue;
        window_.remove(partition.share, record.bytes);
        Record::destroy(partition.abandoned.remove(record));
    }
}

/// Nothing outside uses the record any more, and its verdict is final.
void Scheduler::settle(Record& record) {
    record.voided = false;
    if (is_failure(record.verdict)) void_followers(record);
    record.stage = record.verdict == Verdict::None ? stage_without_verdict(record) : Stage::Settled;
    if (record.leads) advance(&record);
}

void Scheduler::advance(Record* leader) {
    while (leader != nullptr && !leader->in_use()) leader = resolve(*leader);
}

/// This and the next three return the lane's new leader, if the old one has left it.
Record* Scheduler::resolve(Record& leader) {
    if (abandoned(leader)) return release(leader.home->abandoned.remove(leader));
    switch (std::exchange(leader.verdict, Verdict::None)) {
        case Verdict::None:
            return make_ready(leader);
        case Verdict::Done:
            if (failures_.succeeded(leader.since)) {
                hasten_if([](const Record& record) { return record.history->held; });
            }
            return finish(leader, &TopicTotals::done);
        default:
            fail(leader);
            return nullptr;
    }
}

Record* Scheduler::make_ready(Record& leader) {
    if (leader.condemned) [[unlikely]] {
        std::string& reason = leader.past().reason;
        reason = shortened("skipped by an operator" + (reason.empty() ? "" : ": " + reason));
        if (!context_.options.dead_letter) {
            context_.port.report(Incident::Dropped, &leader);
            return finish(leader, &TopicTotals::skipped);
        }
        send_dead_letter(leader);
    } else if (leader.home->open()) {
        leader.stage = Stage::Ready;
        ready_.push(leader);
    } else {
        leader.stage = Stage::Parked;
    }
    return nullptr;
}

Record* Scheduler::finish(Record& leader, std::uint64_t TopicTotals::* outcome) {
    ++(leader.home->totals->*outcome);
    ++context_.uncommitted;
    leader.home->tracker.finish(leader);
    return release(leader);
}

Record* Scheduler::release(Record& leader) {
    Record* successor = lanes_.remove(leader);
    window_.remove(leader.home->share, leader.bytes);
    Record::destroy(leader);
    return successor;
}

void Scheduler::fail(Record& leader) {
    History& history = *leader.history;
    const auto again_at = failures_.failed(history);
    if (!again_at) return send_dead_letter(leader);
    leader.attempt = history.failures + 1;
    leader.stage = Stage::BackingOff;
    timers_.emplace(*again_at, &leader);
    context_.port.report(history.held ? Incident::Held : Incident::WillRetry, &leader);
}

void Scheduler::send(const Message& message, Record& cause) {
    const auto bytes = static_cast<std::uint32_t>(weight(message));
    ++cause.unanswered;
    cause.unanswered_bytes += bytes;
    unanswered_bytes_ += bytes;
    context_.port.produce(message, cause);
}

void Scheduler::send_dead_letter(Record& leader) {
    if (leader.stage != Stage::DeadLettering) leader.since = context_.now;
    leader.stage = Stage::DeadLettering;
    send(dead_letter(leader, context_.options), leader);
}

void Scheduler::letter_answered(Record& leader, const Result& result) {
    const bool written = result.verdict == Verdict::Done;
    ++(written ? context_.totals.dead_letters_ok : context_.totals.dead_letters_failed);
    if (abandoned(leader)) return advance(&leader);
    if (written) {
        context_.port.report(Incident::DeadLettered, &leader);
        return advance(finish(leader, &TopicTotals::dead_lettered));
    }
    History& history = *leader.history;
    ++history.refused_letters;
    history.letter_error = result.report ? result.report->reason : "";
    timers_.emplace(failures_.resend_at(history), &leader);
    context_.port.report(Incident::DeadLetterRefused, &leader);
}

}  // namespace penstock::core

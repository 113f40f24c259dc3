#pragma once

#include <penstock/record.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/call.hpp"
#include "core/snapshot.hpp"

namespace penstock::core {

struct Partition;

inline std::string_view text(penstock_bytes bytes) { return {bytes.data, bytes.size}; }

/// Null stays null.
inline std::optional<std::string> copy(penstock_bytes bytes) {
    if (bytes.data == nullptr) return std::nullopt;
    return std::string{text(bytes)};
}

/// A record as the Kafka client holds it, borrowed for the time of one `Engine::admit`.
struct Incoming {
    /// What the handler is to see. Its topic must outlive the engine.
    penstock_record view{};
    /// Its offset in the partition being read. The view of a replayed dead letter shows another.
    std::int64_t position = 0;
    std::int32_t leader_epoch = -1;
    /// A hint: the key of a record that will follow soon, so that its lane can be prefetched.
    std::string_view upcoming_key;
};

/// What has gone wrong with a record. Most have none.
struct History {
    std::uint32_t failures = 0;
    /// The failures that count against `retry.attempts`.
    std::uint32_t attempts_used = 0;
    Verdict verdict = Verdict::None;
    std::string reason;
    Duration retry_after{};
    Time failed_at;
    /// The last failure was `Unavailable`, and another call had succeeded just before it.
    bool suspect = false;
    /// It would be a dead letter, if one could be written.
    bool held = false;
    std::uint32_t refused_letters = 0;
    std::string letter_error;
};

/// An unfinished record: one allocation, with its key, value and headers behind it.
///
/// The bytes are copied out of the client's fetch buffer, because a borrowed record would keep the
/// whole buffer alive and so put memory beyond the window's control. Workers read the view, `lane`
/// and `abandoned`; everything else belongs to the polling thread.
struct Record : penstock_record {
    /// Readable bytes after each value, so that a SIMD parser can work in place.
    static constexpr std::size_t padding = 64;

    /// A hash of what orders it, or 0 if nothing does.
    std::uint64_t lane = 0;
    Partition* home = nullptr;
    std::int64_t position = 0;
    /// Its neighbours in a `RecordList`.
    Record* previous = nullptr;
    Record* next = nullptr;
    Record* next_in_lane = nullptr;
    /// If it is the last of its lane: the last of another lane with a like hash.
    Record* next_in_bucket = nullptr;
    /// Of two ready records, the one with the lower turn runs first.
    std::uint64_t turn = 0;
    Time admitted_at;
    /// When its call or its dead letter began.
    Time since;
    std::unique_ptr<History> history;
    std::int32_t leader_epoch = -1;
    /// What it takes of the window.
    std::uint32_t bytes = 0;
    /// Messages produced for it and not yet answered, and their size.
    std::uint32_t unanswered = 0;
    std::uint32_t unanswered_bytes = 0;
    Stage stage = Stage::Waiting;
    /// Its last call's, until that is acted on.
    Verdict verdict = Verdict::None;
    /// First in its lane.
    bool leads = false;
    /// An earlier record of its lane failed, so its call does not count.
    bool voided = false;
    /// An operator skipped it.
    bool condemned = false;
    /// Its partition was taken away or moved, so it can no longer finish.
    std::atomic<bool> abandoned = false;

    [[nodiscard]] static Record& copy_of(const Incoming& incoming);
    static void destroy(Record& record);

    /// A worker or the producer still refers to it.
    [[nodiscard]] bool in_use() const { return stage == Stage::Running || unanswered > 0; }

    /// A record is seldom in the cache of the core that needs it next. These ask for what a worker
    /// reads first, and for what the polling thread does.
    void prefetch_view() const {
        __builtin_prefetch(this);
        __builtin_prefetch(this + 1);
        __builtin_prefetch(reinterpret_cast<const char*>(this + 1) + padding);
    }
    void prefetch_links() const {
        __builtin_prefetch(&lane);
        __builtin_prefetch(&stage);
    }

    History& past() { return *(history ? history : history = std::make_unique<History>()); }
};

/// Records linked through their own `previous` and `next`. It owns them.
class RecordList {
public:
    struct iterator {
        Record* record;

        Record& operator*() const { return *record; }
        void operator++() { record = record->next; }
        bool operator==(const iterator&) const = default;
    };

    RecordList() = default;
    RecordList(const RecordList&) = delete;
    RecordList& operator=(const RecordList&) = delete;
    ~RecordList() {
        while (first_ != nullptr) Record::destroy(remove(*first_));
    }

    [[nodiscard]] Record* first() const { return first_; }
    [[nodiscard]] Record* last() const { return last_; }
    [[nodiscard]] iterator begin() const { return {first_}; }
    [[nodiscard]] static iterator end() { return {nullptr}; }

    void append(Record& record) {
        record.previous = last_;
        record.next = nullptr;
        (last_ != nullptr ? last_->next : first_) = &record;
        last_ = &record;
    }

    Record& remove(Record& record) {
        (record.previous != nullptr ? record.previous->next : first_) = record.next;
        (record.next != nullptr ? record.next->previous : last_) = record.previous;
        return record;
    }

private:
    Record* first_ = nullptr;
    Record* last_ = nullptr;
};

}  // namespace penstock::core

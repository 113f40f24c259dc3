#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include "core/invariant.hpp"
#include "core/options.hpp"
#include "core/record.hpp"

namespace penstock::core {

/// The order in which unfinished records must run: a chain for each key of each partition.
///
/// Invariant: exactly the first record of each chain `leads`. A lane exists only while it has
/// records, so memory follows the window and not the number of keys. Owned by the polling thread.
class Lanes {
public:
    explicit Lanes(Ordering ordering)
        : ordering_{ordering}, tails_{0, Hash{}, Equal{ordering == Ordering::Key}} {}

    [[nodiscard]] std::size_t size() const { return tails_.size(); }

    /// The record's `home` must be set.
    void append(Record& record) {
        record.leads = true;
        if (ordering_ == Ordering::None) return;
        const bool by_key = ordering_ == Ordering::Key;
        if (by_key && record.key.data == nullptr) return;

        record.lane = absl::HashOf(record.home, by_key ? text(record.key) : "") | ordered_bit;
        const auto [tail, is_new] = tails_.insert({&record});
        if (is_new) return;
        record.leads = false;
        tail->record->next_in_lane = &record;
        tail->record = &record;
    }

    /// Takes a leading record out, and returns the one that leads now.
    Record* remove(Record& leader) {
        invariant(leader.leads, "a record leaves its lane from the front");
        if (leader.next_in_lane != nullptr) {
            leader.next_in_lane->leads = true;
        } else if (leader.lane != 0) {
            tails_.erase({&leader});
        }
        return leader.next_in_lane;
    }

    /// Takes out of a lane each record for which `leaves` holds.
    template <typename Predicate>
    void prune(Record& leader, Predicate leaves) {
        if (leader.lane == 0) return;
        tails_.erase({&leader});
        Record* tail = nullptr;
        for (Record* record = &leader; record != nullptr; record = record->next_in_lane) {
            if (leaves(*record)) continue;
            record->leads = tail == nullptr;
            if (tail != nullptr) tail->next_in_lane = record;
            tail = record;
        }
        if (tail == nullptr) return;
        tail->next_in_lane = nullptr;
        tails_.insert({tail});
    }

private:
    /// Keeps the hash from being 0. It is in the middle because the table relies on both ends.
    static constexpr std::uint64_t ordered_bit = 1ULL << 48;

    /// Any record of a lane stands for it, so moving the tail leaves the table in order.
    struct Tail {
        mutable Record* record;
    };

    struct Hash {
        std::size_t operator()(Tail tail) const { return tail.record->lane; }
    };

    struct Equal {
        bool by_key = true;

        bool operator()(Tail left, Tail right) const {
            const Record &a = *left.record, &b = *right.record;
            return &a == &b || (a.lane == b.lane && a.home == b.home &&
                                (!by_key || text(a.key) == text(b.key)));
        }
    };

    Ordering ordering_;
    absl::flat_hash_set<Tail, Hash, Equal> tails_;
};

}  // namespace penstock::core

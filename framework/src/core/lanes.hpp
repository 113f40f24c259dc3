#pragma once

#include <absl/hash/hash.h>

#include <utility>
#include <vector>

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
    explicit Lanes(Ordering ordering) : ordering_{ordering} {}

    [[nodiscard]] std::size_t size() const { return size_; }

    /// Never 0.
    static std::uint64_t hash(const Partition* home, std::string_view key) {
        return absl::HashOf(home, key) | 1ULL << 63;
    }

    void prefetch(std::uint64_t lane) { __builtin_prefetch(static_cast<void*>(&bucket_of(lane))); }

    /// The record's `home` must be set.
    void append(Record& record) {
        record.leads = true;
        if (ordering_ == Ordering::None) return;
        const bool by_key = ordering_ == Ordering::Key;
        if (by_key && record.key.data == nullptr) return;

        record.lane = hash(record.home, by_key ? text(record.key) : "");
        Record*& link = link_to_tail(record);
        if (Record* tail = std::exchange(link, &record)) {
            record.leads = false;
            record.next_in_bucket = tail->next_in_bucket;
            tail->next_in_lane = &record;
        } else if (++size_ > buckets_.size() / 4) {
            grow();
        }
    }

    /// Takes a leading record out, and returns the one that leads now.
    Record* remove(Record& leader) {
        invariant(leader.leads, "a record leaves its lane from the front");
        if (leader.next_in_lane != nullptr) {
            leader.next_in_lane->leads = true;
        } else if (leader.lane != 0) {
            erase(leader);
        }
        return leader.next_in_lane;
    }

    /// Takes out of a lane each record for which `leaves` holds.
    template <typename Predicate>
    void prune(Record& leader, Predicate leaves) {
        if (leader.lane == 0) return;
        erase(leader);
        Record* tail = nullptr;
        for (Record* record = &leader; record != nullptr; record = record->next_in_lane) {
            if (leaves(*record)) continue;
            record->leads = tail == nullptr;
            if (tail != nullptr) tail->next_in_lane = record;
            tail = record;
        }
        if (tail == nullptr) return;
        tail->next_in_lane = nullptr;
        insert(*tail);
        ++size_;
    }

private:
    [[nodiscard]] bool same_lane(const Record& a, const Record& b) const {
        return &a == &b || (a.lane == b.lane && a.home == b.home &&
                            (ordering_ != Ordering::Key || text(a.key) == text(b.key)));
    }

    Record*& bucket_of(std::uint64_t lane) { return buckets_[lane & (buckets_.size() - 1)]; }

    /// What points to the last record of this one's lane, or the null at the end of its bucket.
    Record*& link_to_tail(const Record& record) {
        Record** link = &bucket_of(record.lane);
        while (*link != nullptr && !same_lane(**link, record)) link = &(*link)->next_in_bucket;
        return *link;
    }

    void insert(Record& tail) { tail.next_in_bucket = std::exchange(bucket_of(tail.lane), &tail); }

    void erase(const Record& member) {
        Record*& link = link_to_tail(member);
        invariant(link != nullptr, "a lane is in the table while it has records");
        link = link->next_in_bucket;
        --size_;
    }

    void grow() {
        for (Record* tail : std::exchange(buckets_, std::vector<Record*>(buckets_.size() * 2))) {
            while (tail != nullptr) insert(*std::exchange(tail, tail->next_in_bucket));
        }
    }

    Ordering ordering_;
    /// Each lane's last record, chained by hash. Most lanes come and go with one record, and an
    /// open-addressed table spends its time clearing what they leave behind.
    std::vector<Record*> buckets_ = std::vector<Record*>(64);
    std::size_t size_ = 0;
};

}  // namespace penstock::core

#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <vector>

#include "core/record.hpp"

namespace penstock::core {

/// The records that need only a worker, lowest turn first.
///
/// Oldest first moves the commit soonest, and lets a long lane carry on at once, without queueing
/// again behind all that came since. Owned by the polling thread.
class ReadyQueue {
public:
    [[nodiscard]] std::size_t size() const { return in_order_.size() + late_.size(); }
    [[nodiscard]] bool empty() const { return in_order_.empty() && late_.empty(); }

    void push(Record& record) {
        if (in_order_.empty() || in_order_.back()->turn < record.turn) {
            in_order_.push_back(&record);
            return;
        }
        late_.push_back({record.turn, &record});
        std::ranges::push_heap(late_, std::greater{}, &Late::turn);
    }

    [[nodiscard]] Record& front() const {
        return late_is_next() ? *late_.front().record : *in_order_.front();
    }

    Record& pop() {
        Record& record = front();
        if (late_is_next()) {
            std::ranges::pop_heap(late_, std::greater{}, &Late::turn);
            late_.pop_back();
        } else {
            in_order_.pop_front();
        }
        return record;
    }

    /// Takes the record most likely to show whether a dependency works: the newest that has never
    /// failed, since the oldest may be the trouble; or else the next in turn.
    Record& pop_probe() {
        const auto untried = std::find_if(in_order_.rbegin(), in_order_.rend(),
                                          [](const Record* record) { return !record->history; });
        if (untried == in_order_.rend()) return pop();
        Record& record = **untried;
        in_order_.erase(std::next(untried).base());
        return record;
    }

    /// Visits records in no particular order, until `visit` returns true.
    template <typename Visitor>
    bool any_of(Visitor visit) const {
        return std::ranges::any_of(in_order_, [&](Record* record) { return visit(*record); }) ||
               std::ranges::any_of(late_, [&](Late late) { return visit(*late.record); });
    }

    template <typename Predicate>
    void remove_if(Predicate leaves) {
        std::erase_if(in_order_, [&](Record* record) { return leaves(*record); });
        std::erase_if(late_, [&](Late late) { return leaves(*late.record); });
        std::ranges::make_heap(late_, std::greater{}, &Late::turn);
    }

private:
    struct Late {
        std::uint64_t turn;
        Record* record;
    };

    [[nodiscard]] bool late_is_next() const {
        return !late_.empty() &&
               (in_order_.empty() || late_.front().turn < in_order_.front()->turn);
    }

    /// Nearly every record arrives in turn, and skips the heap.
    std::deque<Record*> in_order_;
    std::vector<Late> late_;
};

}  // namespace penstock::core

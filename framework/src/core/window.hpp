#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "core/options.hpp"

namespace penstock::core {

/// Bounds the unfinished records of one consumer by count and by bytes, and divides that bound
/// between its partitions.
///
/// Half the window is reserved, in equal parts, so that a stalled partition cannot starve another.
/// The other half is lent to whichever partition asks. Owned by the polling thread.
class Window {
public:
    /// One partition's use of the window.
    struct Share {
        Load used;
        /// The size that its next record is expected not to exceed; 0 before the first.
        std::size_t largest = 0;
        /// False for a partition that would not give a loan back: it stops at an equal part.
        bool may_borrow = true;
    };

    explicit Window(Load limit) : limit_{limit} {}

    [[nodiscard]] Load limit() const { return limit_; }
    [[nodiscard]] Load used() const { return used_; }
    [[nodiscard]] Load equal_part() const { return equal_part_; }
    [[nodiscard]] bool full() const {
        return used_.records >= limit_.records || used_.bytes >= limit_.bytes;
    }

    /// `shares` has every share in use, also those of partitions that are no longer owned.
    void divide(std::size_t partitions, std::span<const Share* const> shares) {
        partitions = std::max<std::size_t>(partitions, 1);
        equal_part_ = {limit_.records / partitions, limit_.bytes / partitions};
        reserve_ = {equal_part_.records / 2, equal_part_.bytes / 2};
        lendable_ = {limit_.records - reserve_.records * partitions,
                     limit_.bytes - reserve_.bytes * partitions};
        lent_ = {};
        for (const Share* share : shares) {
            lent_.records += over(share->used.records, reserve_.records);
            lent_.bytes += over(share->used.bytes, reserve_.bytes);
        }
    }

    /// How many records the partition may admit now. One that has not used up its reserve may
    /// always admit one, of any size, unless the window is full.
    [[nodiscard]] std::size_t room(const Share& share) const {
        if (full()) return 0;
        const std::size_t by_bytes =
            share.largest == 0 ? 1 : room_in(share, &Load::bytes) / share.largest;
        const std::size_t records = std::min(room_in(share, &Load::records), by_bytes);
        const bool entitled = share.used.records == 0 || (share.used.records < reserve_.records &&
                                                          share.used.bytes < reserve_.bytes);
        return entitled ? std::max<std::size_t>(records, 1) : records;
    }

    void add(Share& share, std::size_t bytes) {
        // Fades, so that one large record does not hold a partition to small reads for ever.
        share.largest = std::max(bytes + 1, share.largest - share.largest / 256);
        resize(share, {share.used.records + 1, share.used.bytes + bytes});
    }

    void remove(Share& share, std::size_t bytes) {
        resize(share, {share.used.records - 1, share.used.bytes - bytes});
    }

private:
    static std::size_t over(std::size_t amount, std::size_t mark) {
        return amount > mark ? amount - mark : 0;
    }

    [[nodiscard]] std::size_t room_in(const Share& share, std::size_t Load::* measure) const {
        const std::size_t used = share.used.*measure;
        const std::size_t room =
            std::min(over(limit_.*measure, used_.*measure),
                     over(reserve_.*measure, used) + over(lendable_.*measure, lent_.*measure));
        return share.may_borrow ? room : std::min(room, over(equal_part_.*measure, used));
    }

    void resize(Share& share, Load to) {
        const auto update = [&](std::size_t Load::* measure) {
            const std::size_t from = share.used.*measure;
            used_.*measure += to.*measure - from;
            lent_.*measure += over(to.*measure, reserve_.*measure) - over(from, reserve_.*measure);
        };
        update(&Load::records);
        update(&Load::bytes);
        share.used = to;
    }

    Load limit_;
    Load used_;
    Load equal_part_;
    Load reserve_;
    Load lendable_;
    Load lent_;
};

}  // namespace penstock::core

#include "core/window.hpp"

#include <array>
#include <deque>

#include "unit/core/property.hpp"

namespace penstock::core {
namespace {

/// A window of four partitions.
struct Quartered : Window {
    explicit Quartered(Load limit) : Window{limit} { divide_by(shares.size()); }

    void divide_by(std::size_t owned) {
        divide(owned, std::array<const Share*, 4>{&shares[0], &shares[1], &shares[2], &shares[3]});
    }

    /// Admits records of that size while there is room, and returns how many.
    int fill(std::size_t partition, std::size_t bytes = 1) {
        int count = 0;
        for (; room(shares[partition]) > 0; ++count) add(shares[partition], bytes);
        return count;
    }

    std::array<Share, 4> shares;
};

TEST(Window, LendsHalfAndKeepsAReserveForEachPartition) {
    Quartered window{{80, 10'000}};
    EXPECT_EQ(window.fill(0), 50);
    for (const int partition : {1, 2, 3}) EXPECT_EQ(window.fill(partition), 10);
}

TEST(Window, APartitionThatMayNotBorrowStopsAtAnEqualPart) {
    Quartered window{{80, 10'000}};
    window.shares[0].may_borrow = false;
    EXPECT_EQ(window.fill(0), 20);
}

TEST(Window, AdmitsOneRecordOfAnySizeUnlessItIsFull) {
    Quartered window{{80, 1000}};
    EXPECT_EQ(window.fill(0, 900'000), 1);
    EXPECT_EQ(window.fill(1), 0);
    window.remove(window.shares[0], 900'000);
    EXPECT_EQ(window.fill(0, 900'000), 1);
}

TEST(Window, AgreesWithAListOfRecordsAndKeepsToItsLimits) {
    expect_property([](const Steps& steps) {
        constexpr Load limit{16, 1500};
        Quartered window{limit};
        std::array<std::deque<std::size_t>, 4> model;
        Load used;
        for (const auto& [operation, bytes] : steps) {
            auto& held = model[operation % 4];
            Window::Share& share = window.shares[operation % 4];
            const std::size_t room = window.room(share);
            const bool full = used.records >= limit.records || used.bytes >= limit.bytes;
            RC_ASSERT(used.records + room <= limit.records);
            RC_ASSERT((full ? room == 0 : room > 0 || !held.empty()));

            if (operation % 7 < 4 && room > 0) {
                window.add(share, held.emplace_back(bytes));
                used = {used.records + 1, used.bytes + bytes};
            } else if (operation % 7 == 4) {
                window.divide_by(1 + bytes % 4);
            } else if (!held.empty()) {
                window.remove(share, held.front());
                used = {used.records - 1, used.bytes - held.front()};
                held.pop_front();
            }
            RC_ASSERT(window.used() == used && share.used.records == held.size());
        }

        // Every loan comes back.
        for (std::size_t i = 0; i < model.size(); ++i) {
            for (const std::size_t bytes : model[i]) window.remove(window.shares[i], bytes);
        }
        window.shares = {};
        Quartered fresh{limit};
        fresh.divide_by(limit.records / window.equal_part().records);
        RC_ASSERT(window.fill(0) == fresh.fill(0));
    });
}

}  // namespace
}  // namespace penstock::core

#include <gtest/gtest.h>

#include "core/idle_rest.hpp"
#include "core/prefetch_rota.hpp"
#include "core/rate_limiter.hpp"
#include "unit/core/rig.hpp"

namespace penstock::core {
namespace {

TEST(RateLimiter, GivesItsRateToACallerThatComesWhenTold) {
    for (const double rate : {0.5, 30.0, 100'000.0}) {
        RateLimiter limiter{rate};
        std::size_t taken = 0;
        for (Time now = dawn; now < dawn + 10s; now = limiter.next()) {
            const std::size_t tokens = limiter.available(now);
            limiter.take(tokens);
            taken += tokens;
        }
        EXPECT_NEAR(static_cast<double>(taken), rate * 10, 1 + rate / 50);
    }
}

TEST(RateLimiter, SavesUpLittleAndRepaysADebt) {
    RateLimiter limiter{1000};
    EXPECT_EQ(limiter.available(dawn), 21);
    limiter.take(521);
    EXPECT_EQ(limiter.available(dawn + 499ms), 0);
    EXPECT_GT(limiter.available(dawn + 502ms), 0);
}

TEST(RateLimiter, PacesTheEngine) {
    Rig rig{{.rate_limit = 10}};
    rig.feed("a b c");
    EXPECT_EQ(rig.work(), "0");
    EXPECT_TRUE(rig.engine.snapshot().rate_limited);
    EXPECT_EQ(rig.work_after(100ms), "1");
}

/// "-0 +2" stops partition 0 and starts partition 2.
std::string rotated(PrefetchRota& rota, Duration after, bool wasted = false) {
    const auto changes = rota.rotate(dawn + after, [=](std::size_t) { return wasted; });
    return absl::StrCat("-", absl::StrJoin(changes.stop, ","), " +",
                        absl::StrJoin(changes.start, ","));
}

PrefetchRota two_slots_for(std::size_t partitions) {
    PrefetchRota rota{2};
    for (std::size_t i = 0; i < partitions; ++i) EXPECT_EQ(rota.join(i, dawn), i < 2);
    return rota;
}

TEST(PrefetchRota, PartitionsTakeTurns) {
    auto rota = two_slots_for(3);
    EXPECT_EQ(rotated(rota, 1s), "- +");
    EXPECT_EQ(rotated(rota, 2s), "-0 +2");
    EXPECT_EQ(rotated(rota, 4s), "-1 +0");
}

TEST(PrefetchRota, NobodyIsStoppedUnlessAnotherWaits) {
    auto rota = two_slots_for(2);
    EXPECT_EQ(rotated(rota, 1h, true), "- +");
}

TEST(PrefetchRota, AFreedSlotGoesToTheLongestWaiting) {
    auto rota = two_slots_for(5);
    rota.leave(0);
    rota.leave(2);
    EXPECT_EQ(rotated(rota, 0s), "- +3");
}

TEST(PrefetchRota, AWastedSlotIsGivenUpEarly) {
    auto rota = two_slots_for(4);
    EXPECT_EQ(rotated(rota, 49ms, true), "- +");
    EXPECT_EQ(rotated(rota, 50ms, true), "-0,1 +2,3");
}

TEST(IdleRest, BeginsWhenABacklogStaysDryAndEndsOnTime) {
    IdleRest rest;
    rest.read_backlog(dawn, true);
    EXPECT_EQ(rest.step(dawn + 3ms, true), IdleRest::Step::None);
    EXPECT_EQ(rest.step(dawn + 4ms, true), IdleRest::Step::Begin);
    rest.read_backlog(dawn + 50ms, true);
    EXPECT_EQ(rest.step(dawn + 60ms, true), IdleRest::Step::Begin);
    EXPECT_EQ(rest.next(), dawn + 104ms);
    EXPECT_EQ(rest.step(dawn + 104ms, true), IdleRest::Step::End);
    EXPECT_EQ(rest.next(), never);
}

TEST(IdleRest, IsNotNeededIfTheFetchComesOrTheWorkersAreBusy) {
    IdleRest rest;
    rest.read_backlog(dawn, true);
    rest.read_backlog(dawn + 1ms, false);
    EXPECT_EQ(rest.step(dawn + 1s, true), IdleRest::Step::None);
    rest.read_backlog(dawn + 1s, true);
    EXPECT_EQ(rest.step(dawn + 2s, false), IdleRest::Step::None);
    EXPECT_EQ(rest.next(), never);
}

TEST(Stock, CheapCallsAreReadOnlyALittleAheadUntilTheyStopEnding) {
    Rig rig{{.ordering = Ordering::None}};
    rig.feed("a");
    rig.work();
    const int stocked = rig.fill("a");
    EXPECT_LT(stocked, 2'000);
    rig.pass(5ms);
    EXPECT_EQ(stocked + rig.fill("a"), 10'000);
}

}  // namespace
}  // namespace penstock::core

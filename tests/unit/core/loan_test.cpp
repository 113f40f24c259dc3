#include <gtest/gtest.h>

#include "unit/core/rig.hpp"

namespace penstock::core {
namespace {

/// Partition 0 has taken the whole window, and partition 1 has asked for room for a while.
void crowd(Rig& rig) {
    rig.assign(1, {.offset = 100});
    for (int i = 0; i < 12; ++i) {
        if (rig.engine.room(*rig.partitions[1]) == 0) rig.work_after(250ms);
    }
}

TEST(Loan, AStalledPartitionIsCutBackToAnEqualPart) {
    Rig rig{{.window = {8, 1000}}};
    rig.fails = {{0, Verdict::Retry}};
    EXPECT_EQ(rig.fill("a"), 8);
    crowd(rig);
    EXPECT_EQ(rig.refetches, std::vector<std::int64_t>{4});
    EXPECT_EQ(rig.fill("a"), 0);
    EXPECT_EQ(rig.fill("b", 1), 4);
}

TEST(Loan, IsLeftAloneWhileNobodyElseWantsRoom) {
    Rig rig{{.window = {8, 1000}}};
    rig.fails = {{0, Verdict::Retry}};
    rig.fill("a");
    rig.assign(1);
    for (int i = 0; i < 20; ++i) rig.work_after(250ms);
    EXPECT_TRUE(rig.refetches.empty());
}

TEST(Loan, WhatWasFinishedAboveTheCutDoesNotRunAgain) {
    Rig rig{{.window = {8, 1000}}};
    rig.fails = {{0, Verdict::Retry}};
    rig.feed("a a a a a b a a");
    rig.work();
    rig.fill("a");
    crowd(rig);
    rig.fails.clear();
    rig.feed("a b a");
    EXPECT_EQ(rig.work_after(1min), "0 1 2 3 4 6");
}

TEST(Loan, IsRecalledAlsoFromRecordsThatKeepFailing) {
    Rig rig{{.window = {8, 1000}}};
    for (int i = 0; i < 8; ++i) rig.fails[i] = Verdict::Reject;
    rig.fill("_");
    crowd(rig);
    EXPECT_EQ(rig.fill("b", 1), 4);
}

}  // namespace
}  // namespace penstock::core

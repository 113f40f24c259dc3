#include <gtest/gtest.h>

#include "unit/core/rig.hpp"

namespace penstock::core {
namespace {

TEST(Batch, LingersUntilItIsFullOrDue) {
    Rig rig{{.shape = Shape::Batch, .batch = {{3, 1000}, 10ms}}};
    rig.feed("a b a c");
    EXPECT_EQ(rig.work(), "0,1,2");
    EXPECT_EQ(rig.engine.step(), rig.time + 10ms);
    EXPECT_EQ(rig.work_after(10ms), "3");
}

TEST(Batch, IsClosedByBytesButTakesOneRecordOfAnySize) {
    Rig rig{{.shape = Shape::Batch, .batch = {{500, 4}, 0ms}}};
    rig.feed("aa bb cccccccc d");
    EXPECT_EQ(rig.work(), "0,1 2 3");
}

TEST(Batch, AKeyIsNeverInTwo) {
    Rig rig{{.shape = Shape::Batch, .concurrency = 2, .batch = {.linger = 0ms}}};
    rig.feed("a");
    rig.begin();
    rig.feed("a b");
    EXPECT_EQ(rig.work(), "2");
}

TEST(Batch, AFailedRecordVoidsTheLaterOnesOfItsKey) {
    Rig rig{batches()};
    rig.names_failures = true;
    rig.fails = {{0, Verdict::Retry}};
    rig.feed("a b a");
    rig.work();
    EXPECT_EQ(rig.progress(), "0 +1..2");
    EXPECT_EQ(rig.work_after(1s), "0,2");
}

TEST(Batch, AFailedEmitVoidsTheLaterRecordsOfItsKey) {
    Rig rig{batches()};
    rig.emits = {0};
    rig.feed("a a");
    rig.work();
    rig.deliver(Verdict::Retry);
    EXPECT_EQ(rig.work_after(1s), "0,1");
}

TEST(Batch, ARejectedOneIsHalvedUntilTheBadRecordIsAlone) {
    Rig rig{with_dead_letters(batches())};
    rig.fails = {{2, Verdict::Reject}};
    rig.feed("a b c d");
    EXPECT_EQ(rig.work(), "0,1,2,3 0,1 2,3 2 3");
    EXPECT_EQ(rig.progress(), "2 +3..4");
    EXPECT_EQ(rig.messages.size(), 1);
}

TEST(Batch, LaterHalvesLeaveOutTheKeyThatFailed) {
    Rig rig{batches()};
    rig.fails = {{0, Verdict::Reject}};
    rig.feed("a b a c");
    EXPECT_EQ(rig.work(), "0,1,2,3 0,1 0 1 3");
}

TEST(Batch, ALastAttemptFailsAlone) {
    Rig rig{with_dead_letters(batches({.attempts = 2}))};
    rig.fails = {{1, Verdict::Retry}};
    rig.feed("a b");
    EXPECT_EQ(rig.work(), "0,1");
    EXPECT_EQ(rig.work_after(1s), "0,1 0 1");
    EXPECT_EQ(rig.messages.size(), 1);
}

TEST(Batch, LaterHalvesLeaveOutAKeyWhoseEmitIsUnanswered) {
    Rig rig{batches()};
    rig.emits = {0};
    rig.fails = {{3, Verdict::Reject}};
    rig.feed("a b a c");
    EXPECT_EQ(rig.work(), "0,1,2,3 0,1 3");
    rig.deliver();
    EXPECT_EQ(rig.work(), "2");
}

}  // namespace
}  // namespace penstock::core

#include <gtest/gtest.h>

#include "unit/core/rig.hpp"

namespace penstock::core {
namespace {

TEST(Position, TheCommitPassesGapsAndTheEndOfTheLog) {
    Rig rig;
    rig.engine.admit(*rig.partitions[0], incoming(1000));
    rig.engine.reach_end(*rig.partitions[0], 1002);
    rig.work();
    EXPECT_EQ(rig.progress(), "1002");
    EXPECT_EQ(rig.engine.totals().topics["in"].empty_offsets, 1001);
}

TEST(Position, ASeekForgetsWhatWasFinished) {
    Rig rig;
    rig.fails = {{1, Verdict::Retry}};
    rig.feed("a b c");
    rig.work();
    rig.engine.seek(*rig.partitions[0], 0);
    EXPECT_EQ(rig.progress(), "0");
    EXPECT_EQ(rig.refetches, std::vector<std::int64_t>{0});
    EXPECT_EQ(rig.work_after(1min), "");
}

TEST(Position, RetentionMovesTheReadAndKeepsWhatIsInHand) {
    Rig rig;
    rig.feed("a");
    rig.engine.lose_to_retention(*rig.partitions[0], 10);
    EXPECT_EQ(rig.progress(), "0 +1..10");
    EXPECT_EQ(rig.engine.totals().topics["in"].lost_to_retention, 9);
    EXPECT_EQ(rig.work(), "0");
}

TEST(Truncation, NewRecordsAtFinishedOffsetsRun) {
    Rig rig;
    rig.fails = {{0, Verdict::Retry}};
    rig.feed("a b c d");
    rig.work();
    rig.engine.truncate(*rig.partitions[0], 2);
    EXPECT_EQ(rig.progress(), "0 +1..2");
    rig.feed("x y");
    EXPECT_EQ(rig.work(), "2 3");
}

TEST(Truncation, BelowTheCommitMovesItBack) {
    Rig rig;
    rig.assign(1, {.offset = 10, .finished = {{12, 15}}});
    rig.engine.truncate(*rig.partitions[1], 4);
    rig.engine.step();
    EXPECT_EQ(rig.answer(), "1@4");
}

TEST(Truncation, ARecordThatIsGoneDoesNotFollowItsKeyIntoARetry) {
    Rig rig{batches()};
    rig.feed("a a");
    Job& call = rig.begin();
    rig.engine.truncate(*rig.partitions[0], 1);
    rig.end(call, Verdict::Retry);
    EXPECT_EQ(rig.work_after(1s), "0");
    EXPECT_EQ(rig.engine.snapshot().window, Load{});
}

TEST(Truncation, AnOffsetThatComesRoundAgainIsCommittedAgain) {
    Rig rig;
    rig.feed("a");
    rig.work();
    rig.pass(1s);
    rig.engine.truncate(*rig.partitions[0], 0);
    rig.feed("b");
    rig.work();
    EXPECT_EQ(rig.answer(), "0@1");
    EXPECT_EQ(rig.answer(), "0@1");
}

TEST(Truncation, ASkipDoesNotPassToTheRecordThatReusesItsOffset) {
    Rig rig;
    rig.feed("a");
    rig.partitions[0]->tenure->log_end = 2;
    ASSERT_FALSE(rig.skip(1).refused);
    rig.engine.truncate(*rig.partitions[0], 0);
    rig.feed("x y");
    EXPECT_EQ(rig.work(), "0 1");
}

}  // namespace
}  // namespace penstock::core

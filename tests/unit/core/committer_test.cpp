#include <gtest/gtest.h>

#include "unit/core/rig.hpp"

namespace penstock::core {
namespace {

using Answer = CommitAnswer::Kind;

TEST(Committer, SendsOnlyThePartitionsThatChanged) {
    Rig rig;
    rig.assign(1);
    rig.feed("a b", 1);
    rig.work();
    EXPECT_EQ(rig.answer(), "none");
    rig.pass(1s);
    EXPECT_EQ(rig.answer(), "1@2");
    rig.pass(1s);
    EXPECT_EQ(rig.answer(), "none");
}

TEST(Committer, CommitsTheStartWhereNothingIsCommitted) {
    Rig rig;
    rig.engine.step();
    rig.engine.assign({"in", 1}, {.offset = 70}, std::nullopt);
    rig.engine.step();
    EXPECT_EQ(rig.answer(), "1@70");
}

TEST(Committer, KeepsOneInFlight) {
    Rig rig{{.commit = {.every = 1}}};
    rig.feed("a");
    rig.work();
    rig.feed("b");
    rig.work_after(1min);
    EXPECT_EQ(rig.answer(), "0@1");
    EXPECT_EQ(rig.answer(), "0@2");
}

TEST(Committer, SendsAFailedCommitAgainAfterAWait) {
    Rig rig{{.commit = {.every = 1}}};
    rig.feed("a");
    rig.work();
    rig.answer(Answer::Failed);
    EXPECT_EQ(rig.answer(), "none");
    rig.pass(20ms);
    EXPECT_EQ(rig.answer(), "0@1");
    EXPECT_EQ(rig.engine.totals().commits_failed, 1);
}

TEST(Committer, SaysNothingNewUntilAnUnansweredCommitHasBeenAccepted) {
    Rig rig{{.commit = {.every = 1}}};
    rig.feed("a");
    rig.work();
    rig.feed("b");
    rig.work();
    EXPECT_EQ(rig.answer(Answer::Unanswered), "0@1");
    rig.pass(20ms);
    EXPECT_EQ(rig.answer(), "0@1");
    EXPECT_EQ(rig.answer(), "0@2");
}

TEST(Committer, ForgetsRangesUntilTheBrokerTakesTheMetadata) {
    Rig rig;
    rig.fails = {{1, Verdict::Reject}};
    rig.feed("a b c");
    rig.work();
    rig.pass(1s);
    EXPECT_EQ(rig.answer(Answer::MetadataTooLarge), "0@1 +2..3");
    EXPECT_EQ(rig.answer(), "0@1");
}

TEST(Committer, InSyncModeNothingStartsWhileACommitIsUnanswered) {
    Rig rig{{.commit = {.sync = true, .every = 2}}};
    rig.feed("a a a a a");
    EXPECT_EQ(rig.work(), "0 1");
    EXPECT_EQ(rig.answer(), "0@2");
    EXPECT_EQ(rig.work(), "2 3");
}

TEST(Committer, AnAnswerFromAnEarlierAssignmentSettlesNothing) {
    Rig rig{{.commit = {.every = 1}}};
    rig.feed("a");
    rig.work();
    rig.engine.lose(rig.engine.owned());
    rig.assign(0);
    rig.answer();
    EXPECT_EQ(rig.partitions[0]->tenure->committed, 0);
}

TEST(Committer, CommitsNothingWithoutAGroup) {
    Rig rig{{.commit = {.enabled = false}}};
    rig.feed("a");
    rig.work_after(1min);
    rig.release();
    EXPECT_EQ(rig.answer(), "none");
    EXPECT_TRUE(rig.engine.take_released().value().committed);
}

}  // namespace
}  // namespace penstock::core

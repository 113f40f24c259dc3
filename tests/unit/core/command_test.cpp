#include <gtest/gtest.h>

#include "unit/core/rig.hpp"

namespace penstock::core {
namespace {

using Kind = Command::Kind;

TEST(Pause, TakesBackWhatIsQueuedUntilResumed) {
    Rig rig;
    rig.feed("a b");
    rig.engine.step();
    rig.engine.execute({Kind::Pause});
    EXPECT_EQ(rig.work(), "");
    rig.engine.execute({Kind::Resume});
    EXPECT_EQ(rig.work(), "0 1");
}

TEST(Pause, CoversPartitionsAssignedLaterUnlessTheyWereResumed) {
    Rig rig;
    rig.engine.execute({Kind::Pause});
    rig.engine.execute({Kind::Resume, "in", 2});
    EXPECT_TRUE(rig.assign(1).tenure->paused);
    EXPECT_FALSE(rig.assign(2).tenure->paused);
}

TEST(RetryCommand, EndsABackoff) {
    Rig rig;
    rig.fails = {{0, Verdict::Reject}};
    rig.feed("a");
    rig.work();
    EXPECT_EQ(rig.engine.execute({Kind::Retry}).at(0).text, "trying 1 failed record(s) again now");
    EXPECT_EQ(rig.work(), "0");
}

TEST(CommitCommand, DoesNotWaitForTheInterval) {
    Rig rig;
    rig.feed("a");
    rig.work();
    rig.engine.execute({Kind::Commit});
    rig.engine.step();
    EXPECT_EQ(rig.answer(), "0@1");
}

TEST(Skip, WritesTheDeadLetterBeforeTheKeyMovesOn) {
    Rig rig{with_dead_letters()};
    rig.feed("a a");
    EXPECT_FALSE(rig.skip(0).refused);
    EXPECT_EQ(rig.work(), "");
    rig.deliver();
    EXPECT_EQ(rig.work(), "1");
}

TEST(Skip, KeepsTheLastErrorInTheDeadLetter) {
    Rig rig{with_dead_letters()};
    rig.fails[0] = Verdict::Retry;
    rig.feed("a");
    rig.work();
    rig.skip(0);
    EXPECT_EQ(rig.messages.at(0).headers.back().value, "skipped by an operator: it failed");
}

TEST(Skip, DropsTheRecordInItsTurnIfThereIsNoDeadLetterTopic) {
    Rig rig;
    rig.feed("a a a");
    rig.skip(1);
    EXPECT_EQ(rig.work(), "0 2");
    EXPECT_EQ(rig.count(Incident::Dropped), 1);
}

TEST(Skip, ReachesARecordThatIsNotYetRead) {
    Rig rig;
    rig.partitions[0]->tenure->log_end = 2;
    rig.skip(1);
    rig.feed("a b");
    EXPECT_EQ(rig.work(), "0");
    EXPECT_EQ(rig.progress(), "2");
}

TEST(Skip, APreviewChangesNothing) {
    Rig rig;
    rig.feed("a");
    EXPECT_TRUE(rig.skip(0, true).text.starts_with("would skip offset 0"));
    EXPECT_EQ(rig.work(), "0");
}

TEST(Skip, RefusesWhatIsFinishedRunningOrAbsent) {
    Rig rig;
    rig.feed("a");
    rig.work();
    rig.feed("b");
    rig.begin();
    EXPECT_EQ(rig.skip(0).text, "offset 0 is already finished");
    EXPECT_EQ(rig.skip(1).text, "offset 1 is still running");
    EXPECT_EQ(rig.skip(2).text, "offset 2 is past the log end");
}

}  // namespace
}  // namespace penstock::core

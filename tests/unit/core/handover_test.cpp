#include <gtest/gtest.h>

#include "unit/core/rig.hpp"

namespace penstock::core {
namespace {

TEST(Handover, WithNothingHandledEndsAtOnce) {
    Rig rig;
    rig.release();
    const auto released = rig.engine.take_released();
    ASSERT_TRUE(released);
    EXPECT_TRUE(released->drained && released->committed);
    EXPECT_TRUE(rig.engine.owned().empty());
}

TEST(Handover, WaitsForTheRunningCallAndCommitsIt) {
    Rig rig;
    rig.feed("a b");
    Job& call = rig.begin();
    rig.release();
    EXPECT_EQ(rig.engine.room(*rig.partitions[0]), 0);
    rig.end(call);
    EXPECT_EQ(rig.work(), "");
    EXPECT_FALSE(rig.engine.take_released());
    EXPECT_EQ(rig.answer(), "0@1");
    EXPECT_TRUE(rig.engine.take_released().value().drained);
}

TEST(Handover, DoesNotWaitOutABackoff) {
    Rig rig;
    rig.fails = {{0, Verdict::Retry}};
    rig.feed("a a b");
    rig.work();
    rig.release();
    EXPECT_EQ(rig.answer(), "0@0 +2..3");
    EXPECT_TRUE(rig.engine.take_released());
    EXPECT_EQ(rig.engine.snapshot().window, Load{});
}

TEST(Handover, WaitsForADeadLetter) {
    Rig rig{with_dead_letters()};
    rig.fails = {{0, Verdict::Reject}};
    rig.feed("a");
    rig.work();
    rig.release();
    EXPECT_FALSE(rig.engine.take_released());
    rig.deliver();
    EXPECT_EQ(rig.answer(), "0@1");
}

TEST(Handover, LetsOtherPartitionsWorkOn) {
    Rig rig{{.concurrency = 2}};
    rig.assign(1, {.offset = 10});
    rig.feed("a");
    rig.begin();
    rig.release();
    rig.feed("a b", 1);
    EXPECT_EQ(rig.work(), "10 11");
}

TEST(Handover, SaysWhenACallOutlastedTheDrain) {
    Rig rig;
    rig.feed("a");
    rig.begin();
    rig.release();
    rig.pass(10s);
    EXPECT_FALSE(rig.engine.take_released().value().drained);
}

TEST(Handover, SaysWhenTheLastCommitWentUnanswered) {
    Rig rig;
    rig.feed("a");
    rig.work();
    rig.release();
    rig.pass(15s);
    EXPECT_FALSE(rig.engine.take_released().value().committed);
}

TEST(Handover, DoesNotRetryAFencedCommit) {
    Rig rig;
    rig.feed("a");
    rig.work();
    rig.release();
    rig.answer(CommitAnswer::Kind::Fenced);
    EXPECT_FALSE(rig.engine.take_released().value().committed);
}

TEST(Handover, ALostPartitionStartsAndCommitsNothing) {
    Rig rig;
    rig.feed("a");
    rig.work();
    rig.feed("b");
    rig.engine.step();
    rig.engine.lose(rig.engine.owned());
    EXPECT_EQ(rig.work_after(1s), "");
    EXPECT_EQ(rig.answer(), "none");
}

TEST(Handover, ARedeliveryWaitsForTheOldCallAndIsNotFinishedByIt) {
    Rig rig{{.concurrency = 2}};
    rig.feed("a");
    Job& old_call = rig.begin();
    rig.engine.lose(rig.engine.owned());
    rig.assign(0);
    rig.feed("a");
    EXPECT_EQ(rig.work(), "");
    rig.end(old_call);
    EXPECT_EQ(rig.progress(), "0");
    EXPECT_EQ(rig.work(), "0");
}

TEST(Handover, TheNextOwnerRunsExactlyWhatWasUnfinished) {
    for (int pattern = 0; pattern < 64; ++pattern) {
        Rig first, second;
        std::vector<int> unfinished;
        for (int i = 0; i < 6; ++i) {
            if ((pattern >> i & 1) != 0) first.fails[unfinished.emplace_back(i)] = Verdict::Retry;
        }
        first.feed("a b c d e f");
        first.work();
        const Checkpoint left = first.partitions[0]->tracker.checkpoint();
        Partition& next = second.assign(1, *decode_metadata(left.offset, encode_metadata(left)));
        for (int i = 0; i < 6; ++i) second.engine.admit(next, incoming(i));
        EXPECT_EQ(second.work(), absl::StrJoin(unfinished, " "));
    }
}

TEST(Handover, WaitsForACallFromBeforeASeek) {
    Rig rig;
    rig.feed("a");
    Job& call = rig.begin();
    rig.engine.seek(*rig.partitions[0], 0);
    rig.release();
    rig.answer();
    EXPECT_FALSE(rig.engine.take_released());
    rig.end(call);
    EXPECT_TRUE(rig.engine.take_released());
}

TEST(Handover, DoesNotWaitForAnotherPartitionsCommit) {
    Rig rig;
    rig.assign(1);
    rig.feed("a");
    rig.work();
    rig.pass(1s);
    rig.feed("a");
    rig.feed("a", 1);
    rig.fails = {{1, Verdict::Retry}};
    rig.work();
    rig.release();
    EXPECT_EQ(rig.answer(), "0@1");
    EXPECT_TRUE(rig.engine.take_released());
    EXPECT_EQ(rig.answer(), "1@1");
}

}  // namespace
}  // namespace penstock::core

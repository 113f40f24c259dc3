#include <gtest/gtest.h>

#include "unit/core/rig.hpp"

namespace penstock::core {
namespace {

TEST(Retry, HoldsItsKeyAndNoOther) {
    Rig rig;
    rig.fails = {{0, Verdict::Retry}};
    rig.feed("a a b");
    EXPECT_EQ(rig.work(), "0 2");
    rig.fails.clear();
    EXPECT_EQ(rig.work_after(99ms), "");
    EXPECT_EQ(rig.work_after(26ms), "0 1");
}

TEST(Retry, BackoffDoublesWithinItsBoundsAndHonoursRetryAfter) {
    Rig rig;
    Context context{{.retry = {100, 100ms, 1s}}, rig};
    FailurePolicy policy{context, 1};
    History history{.verdict = Verdict::Retry};
    for (const Duration least : {100ms, 200ms, 400ms, 800ms, 800ms, 800ms}) {
        const Duration wait = *policy.failed(history) - context.now;
        EXPECT_TRUE(wait >= least && wait <= least * 5 / 4) << wait.count();
    }
    history.retry_after = 1min;
    EXPECT_EQ(policy.failed(history), context.now + 1min);
    history.retry_after = 1000h;
    EXPECT_EQ(policy.failed(history), context.now + 15min);
}

TEST(Retry, WithNoDeadLetterTopicNothingIsEverDropped) {
    Rig rig;
    rig.fails = {{0, Verdict::Reject}};
    rig.feed("a a");
    rig.work();
    EXPECT_EQ(rig.work_after(29s), "");
    for (int i = 0; i < 10; ++i) EXPECT_EQ(rig.work_after(30s), "0");
    EXPECT_EQ(rig.engine.snapshot().partitions.at(0).blocker->failures, 11);
}

TEST(Retry, AnEmitFinishesItsRecordOnlyWhenAcknowledged) {
    Rig rig;
    rig.emits = {0};
    rig.feed("a a");
    EXPECT_EQ(rig.work(), "0");
    rig.deliver(Verdict::Retry);
    EXPECT_EQ(rig.work_after(1s), "0");
    EXPECT_EQ(rig.progress(), "0");
    rig.deliver();
    EXPECT_EQ(rig.work(), "1");
}

TEST(Outage, UsesNoAttemptsHoweverLongItLasts) {
    Rig rig{with_dead_letters({.retry = {.attempts = 1}})};
    rig.fails = {{1, Verdict::Unavailable}};
    rig.feed("a b");
    rig.work();
    for (int i = 0; i < 20; ++i) EXPECT_EQ(rig.work_after(30s), "1");
    EXPECT_TRUE(rig.messages.empty());
}

TEST(Outage, ARecordThatAloneIsUnavailableUsesItsAttempts) {
    Rig rig{with_dead_letters({.retry = {.attempts = 3}})};
    rig.fails = {{0, Verdict::Unavailable}};
    rig.feed("a");
    for (int i = 0; i < 6; ++i) {
        rig.work_after(30s);
        rig.feed("b");
        rig.work_after(1ms);
    }
    EXPECT_EQ(rig.messages.size(), 1);
}

TEST(Outage, SlowsToProbesThatRotateUntilOneSucceeds) {
    Rig rig;
    for (int i = 0; i < 3; ++i) rig.fails[i] = Verdict::Unavailable;
    rig.feed("a b c");
    rig.work();
    std::set<std::string> probed;
    for (int i = 0; i < 3; ++i) probed.insert(rig.work_after(30s));
    EXPECT_EQ(probed, (std::set<std::string>{"0", "1", "2"}));
    rig.fails.clear();
    rig.work_after(30s);
    EXPECT_EQ(rig.progress(), "3");
    EXPECT_EQ(rig.count(Incident::OutageBegan), 1);
    EXPECT_EQ(rig.count(Incident::OutageEnded), 1);
}

TEST(DeadLetter, FollowsTheLastAttemptAndFinishesOnlyWhenAcknowledged) {
    Rig rig{with_dead_letters({.retry = {.attempts = 2}})};
    rig.fails = {{0, Verdict::Retry}};
    rig.feed("a");
    rig.work();
    EXPECT_TRUE(rig.messages.empty());
    rig.work_after(1s);
    EXPECT_EQ(rig.progress(), "0");
    rig.deliver();
    EXPECT_EQ(rig.progress(), "1");
}

TEST(DeadLetter, ARefusedOneIsSentAgainAfterABackoffWithNoNewCall) {
    Rig rig{with_dead_letters()};
    rig.fails = {{0, Verdict::Reject}};
    rig.feed("a a");
    rig.work();
    rig.deliver(Verdict::Retry);
    EXPECT_EQ(rig.messages.size(), 1);
    EXPECT_EQ(rig.work_after(1s), "");
    EXPECT_EQ(rig.messages.size(), 2);
    EXPECT_EQ(rig.count(Incident::DeadLetterRefused), 1);
}

TEST(DeadLetter, ARunOfThemStopsUntilARecordSucceeds) {
    Rig rig{with_dead_letters({}, 2)};
    for (int i = 0; i < 3; ++i) rig.fails[i] = Verdict::Reject;
    rig.feed("a b c");
    rig.work();
    rig.work_after(1min);
    EXPECT_EQ(rig.messages.size(), 2);
    rig.feed("d");
    EXPECT_EQ(rig.work(), "3 2");
    EXPECT_EQ(rig.messages.size(), 3);
}

TEST(DeadLetter, AHeldRecordGoesOnAtOnceIfTheSuccessIsFoundAsAnOutageBegins) {
    Rig rig{with_dead_letters({.concurrency = 2}, 1)};
    rig.fails = {{0, Verdict::Reject}, {1, Verdict::Reject}};
    rig.feed("a b");
    rig.work();
    rig.feed("c d");
    Job& succeeding = rig.begin();
    succeeding.end_call(Verdict::Done, rig);
    ASSERT_NE(succeeding.next_call(rig), nullptr);

    rig.feed("e f g");
    Job& failing = rig.begin();
    do {
        failing.end_call(Verdict::Unavailable, rig);
    } while (failing.next_call(rig) != nullptr);
    rig.engine.job_ended(failing);
    EXPECT_EQ(rig.engine.step(), rig.time);
    EXPECT_EQ(rig.work(), "1");
}

TEST(DeadLetter, KeepsTheRecordAndReplacesOurOwnHeaders) {
    Rig rig{with_dead_letters({.group = "g"})};
    rig.fails = {{7, Verdict::Reject}};
    const std::array headers{penstock_header{{"trace", 5}, {}},
                             penstock_header{{"penstock.error", 14}, {"old", 3}}};
    Incoming record = incoming(7, "_", "value");
    record.view.headers = headers.data();
    record.view.header_count = headers.size();
    rig.engine.admit(*rig.partitions[0], record);
    rig.work();

    const Message& letter = rig.messages.at(0);
    std::string shown = letter.topic + " " + letter.key.value_or("null") + " " + *letter.value;
    for (const auto& [name, value] : letter.headers)
        shown += " " + name + "=" + value.value_or("null");
    EXPECT_EQ(shown,
              "dead null value trace=null penstock.topic=in penstock.partition=0 penstock.offset=7 "
              "penstock.timestamp=0 penstock.group=g penstock.attempts=1 penstock.error=it failed");
}

TEST(Async, ASecondCompletionFinishesNothing) {
    Rig rig{{.shape = Shape::Async}};
    rig.feed("a b");
    rig.end(rig.begin(), Verdict::Pending);
    EXPECT_EQ(rig.work(), "");
    rig.engine.completed(1, {Verdict::Done});
    rig.end(rig.begin(), Verdict::Pending);
    rig.engine.completed(1, {Verdict::Done});
    EXPECT_EQ(rig.progress(), "1");
    EXPECT_EQ(rig.count(Incident::RepeatedCompletion), 1);
}

TEST(Async, ALaneRunsOnInOneJobUntilACallOutlastsItsReturn) {
    Rig rig{{.shape = Shape::Async, .concurrency = 100}};
    rig.feed("_ _ _ _");
    rig.work();
    rig.fails = {{5, Verdict::Pending}};
    rig.feed("a a a");
    rig.engine.step();
    ASSERT_EQ(rig.jobs.at(0)->size(), 3);
    EXPECT_EQ(rig.engine.snapshot().calls_running, 0);
    const Ticket first = rig.jobs.at(0)->plan().first_ticket;
    EXPECT_EQ(rig.work(), "4 5");
    EXPECT_EQ(rig.progress(), "5");
    EXPECT_EQ(rig.engine.snapshot().calls_running, 1);
    rig.engine.completed(first + 1, {Verdict::Done});
    EXPECT_EQ(rig.work(), "6");
}

TEST(Async, CallsThatNeverFinishAtOnceTakeNoFollowersAlong) {
    Rig rig{{.shape = Shape::Async, .concurrency = 100}};
    rig.feed("a a a");
    rig.end(rig.begin(), Verdict::Pending);
    rig.engine.completed(1, {Verdict::Done});
    EXPECT_EQ(rig.begin().size(), 1);
}

TEST(Async, ACompletionCountsOnlyOnceItsCallHasReturned) {
    Rig rig{{.shape = Shape::Async}};
    rig.feed("a");
    Job& call = rig.begin();
    rig.engine.completed(1, {Verdict::Done});
    EXPECT_EQ(rig.progress(), "0");
    rig.end(call, Verdict::Pending);
    EXPECT_EQ(rig.progress(), "1");
}

}  // namespace
}  // namespace penstock::core

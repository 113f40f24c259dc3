#include <gmock/gmock.h>

#include "observe/health.hpp"
#include "unit/observe/moment.hpp"

namespace penstock::observe {
namespace {

using core::Stage;
using testing::HasSubstr;

struct Diagnose : testing::Test, Moment {};

TEST_F(Diagnose, AQuietPartitionIsCaughtUpAndABusyOneFlows) {
    EXPECT_EQ(state(), "caught_up");
    hold(Stage::Running, 5ms);
    EXPECT_EQ(state(), "flowing");
}

TEST_F(Diagnose, AFailureCountsOnlyOnceItHasHeldTheCommitForAWhile) {
    fail("no such account", 100ms);
    EXPECT_EQ(state(), "flowing");
    fail("no such account");
    EXPECT_EQ(state(), "failing_record");
    const auto all = diagnosis();
    EXPECT_EQ(all.partitions[0].finding.cause, "offset 100 has failed 3 times: no such account");
    EXPECT_THAT(all.partitions[0].remedy(), HasSubstr("penstock skip orders/3@100"));
}

TEST_F(Diagnose, AHandlersErrorIsCutShortAndStaysOnOneLine) {
    fail("bad\n" + std::string(100'000, 'x'));
    const auto cause = diagnosis().partitions[0].finding.cause;
    EXPECT_THAT(cause, HasSubstr("bad\\nxxx"));
    EXPECT_LT(cause.size(), 300U);
}

TEST_F(Diagnose, AFailingRecordIsToldFromAnOutageAndFromDeadLetterTrouble) {
    auto& record = fail("no");
    consumer.dead_letters_suspended = true;
    EXPECT_EQ(state(), "dead_letters_suspended");
    record.unavailable = true;
    EXPECT_EQ(state(), "dependency_down");
    record.dead_letter_error = "too large";
    EXPECT_EQ(state(), "dead_letter_failing");
    partition.paused = true;
    EXPECT_EQ(state(), "paused");
}

TEST_F(Diagnose, ARecordThatWasNeverTriedSharesItsPipelinesOutage) {
    hold(Stage::Ready);
    consumer.probing = true;
    EXPECT_EQ(state(), "dependency_down");
}

TEST_F(Diagnose, WritesThatGetNoAnswerAreFailing) {
    hold(Stage::DeadLettering).since = now - 6s;
    EXPECT_EQ(state(), "dead_letter_failing");
    hold(Stage::Emitting).since = now - 6s;
    EXPECT_EQ(state(), "emit_failing");
    hold(Stage::Parked);
    consumer.commit_sent_at = now - 6s;
    EXPECT_EQ(state(), "commit_failing");
}

TEST_F(Diagnose, ASlowDeadLetterIsNotBlamedOnItsRecord) {
    auto& blocker = hold(Stage::DeadLettering);
    blocker.failures = 1;
    blocker.since = now - 3s;
    EXPECT_EQ(state(), "dead_letter_failing");
}

TEST_F(Diagnose, ACallIsSlowUntilItsTimeoutAndHungAfter) {
    run_for(6s);
    EXPECT_EQ(state(), "slow_call");
    run_for(31s);
    EXPECT_EQ(state(), "hung_call");
}

TEST_F(Diagnose, BusyWorkersAreTooFewUnlessTheyAreHung) {
    hold(Stage::Ready);
    consumer.calls_running = 4;
    consumer.ready_records = 40;
    EXPECT_EQ(state(), "low_concurrency");
    EXPECT_FALSE(diagnosis(1).partitions[0].more_replicas_help);
    EXPECT_TRUE(diagnosis(2).partitions[0].more_replicas_help);
    consumer.longest_call = 1min;
    EXPECT_EQ(state(), "hung_call");
}

TEST_F(Diagnose, IdleWorkersMeanAHotKeyASmallWindowOrTheRateLimit) {
    consumer.calls_running = 1;
    partition.share_full = true;
    hold(Stage::Running, 10ms).waiting_behind = 49;
    EXPECT_EQ(state(), "hot_key");
    EXPECT_FALSE(diagnosis(2).partitions[0].more_replicas_help);
    hold(Stage::Running, 10ms);
    EXPECT_EQ(state(), "window_full");
    consumer.rate_limited = true;
    EXPECT_EQ(state(), "rate_limited");
}

TEST_F(Diagnose, FailingCommitsMarkOnlyPartitionsWithSomethingToCommit) {
    consumer.commit_error = "not authorised";
    EXPECT_EQ(state(), "caught_up");
    EXPECT_EQ(diagnosis().troubles.at(0).state, State::CommitFailing);
    partition.committed = 90;
    EXPECT_EQ(state(), "commit_failing");
    EXPECT_EQ(diagnosis().partitions[0].lag(), 10);
}

TEST_F(Diagnose, RebalancesAreALoopWhileTheyAreManyAndRecent) {
    hold(Stage::Running, 5ms);
    consumer.rebalances.assign(5, now - 10s);
    EXPECT_EQ(state(), "flowing");
    consumer.rebalances.push_back(now - 5s);
    EXPECT_EQ(state(), "rebalance_loop");
    consumer.rebalances.assign(8, now - 2min);
    EXPECT_EQ(state(), "flowing");
}

TEST_F(Diagnose, RecordsThatDoNotArriveAreExplained) {
    partition.log_end = 110;
    EXPECT_EQ(state(), "open_transaction");
    partition.readable_end = 110;
    partition.backlog = 10;
    EXPECT_EQ(state(), "awaiting_fetch");
    consumer.client_error = "all brokers are down";
    EXPECT_EQ(state(), "fetch_failing");
    consumer.client_error.clear();
    partition.fetch_error = "corrupt batch";
    EXPECT_EQ(state(), "fetch_failing");
}

TEST_F(Diagnose, APartitionWhoseLogEndIsUnknownIsNotCaughtUp) {
    partition.log_end = partition.readable_end = std::nullopt;
    EXPECT_EQ(state(), "awaiting_fetch");
    EXPECT_FALSE(diagnosis().partitions[0].lag());
}

TEST_F(Diagnose, AnOldSnapshotIsNotBelieved) {
    silence = 6s;
    EXPECT_EQ(state(), "poller_stalled");
    consumer.fatal_error = "fenced";
    EXPECT_EQ(state(), "client_failed");
}

TEST_F(Diagnose, APartitionThatMovesBetweenConsumersIsListedOnce) {
    silence = 100ms;
    partition.draining = true;
    const auto before = snapshots().front();
    silence = 0ms;
    partition.draining = false;
    const auto both = diagnose({before, nullptr, snapshots().front()}, options, now);
    ASSERT_EQ(both.partitions.size(), 1U);
    EXPECT_EQ(both.partitions[0].finding.state, State::CaughtUp);
}

struct Health : testing::Test, Moment {
    [[nodiscard]] bool live() const { return !why_not_live(snapshots(), options.timeout, now); }
    [[nodiscard]] bool ready() const { return !why_not_ready(snapshots()); }
};

TEST_F(Health, LagAndOutagesLeaveAWorkerLiveAndReady) {
    fail("down", 1h).unavailable = true;
    consumer.probing = true;
    consumer.client_error = consumer.commit_error = "all brokers are down";
    consumer.rebalances.assign(8, now);
    EXPECT_TRUE(live() && ready());
}

TEST_F(Health, ACallMustBeFarPastItsTimeout) {
    consumer.longest_call = 60s;
    EXPECT_TRUE(live());
    consumer.longest_call = 121s;
    EXPECT_FALSE(live());
}

TEST_F(Health, ASilentPollerIsDeadUnlessItIsStopping) {
    silence = 31s;
    EXPECT_FALSE(live());
    consumer.stopping = true;
    EXPECT_TRUE(live());
    EXPECT_FALSE(ready());
}

TEST_F(Health, AFatalErrorFailsBoth) {
    consumer.fatal_error = "fenced";
    EXPECT_FALSE(live() || ready());
}

TEST_F(Health, IsLiveButNotReadyBeforeItJoins) {
    consumer.joined = false;
    EXPECT_TRUE(live());
    EXPECT_FALSE(ready());
}

}  // namespace
}  // namespace penstock::observe

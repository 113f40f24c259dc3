#include "support/checker/checker.hpp"

#include <gtest/gtest.h>

#include <set>

namespace penstock::checker {
namespace {

using Rules = std::set<Rule>;
using enum Rule;
constexpr auto crash = Interruption::Kind::Crash;

/// Starts from a faultless run of three records, of which 0 and 2 share a key.
class Checker : public testing::Test {
protected:
    static Call done(std::int64_t offset, Instant start, ConsumerId consumer = 0) {
        return {offset, consumer, start, start + 5, true};
    }

    [[nodiscard]] Rules broken(const Allowances& allowances = {}) const {
        Rules rules;
        for (const auto& found : check({{run}, interruptions}, allowances))
            rules.insert(found.rule);
        return rules;
    }

    PartitionHistory run{.name = "orders/0",
                         .log_end = 3,
                         .ledger = {{0, 1}, {1, 2}, {2, 1}},
                         .calls = {done(0, 10), done(1, 10), done(2, 20)},
                         .commits = {{.at = 100, .offset = 3}}};
    std::vector<Interruption> interruptions;
};

TEST_F(Checker, PassesAFaultlessRun) { EXPECT_EQ(broken(), Rules{}); }

TEST_F(Checker, CatchesALostRecordUnlessItIsOptionalOrDeadLettered) {
    run.calls[1].done = false;
    EXPECT_EQ(broken(), (Rules{Loss, UnsafeCommit}));
    run.ledger[1].optional = true;
    EXPECT_EQ(broken(), Rules{});
    run.ledger[1].optional = false;
    run.dead_letters = {{1, 30}};
    EXPECT_EQ(broken(), Rules{});
    run.dead_letters = {{1, 101}};
    EXPECT_EQ(broken(), Rules{UnsafeCommit});
}

TEST_F(Checker, CatchesACallOnARecordThatIsNotInTheLedger) {
    run.ledger.erase(run.ledger.begin() + 1);
    EXPECT_EQ(broken(), Rules{Stranger});
}

TEST_F(Checker, CatchesARecordThatOvertakesItsKey) {
    run.calls = {done(0, 30), done(1, 10), done(2, 20)};
    EXPECT_EQ(broken(), Rules{Order});
    run.ledger = {{0, 0}, {1, 0}, {2, 0}};
    EXPECT_EQ(broken(), Rules{});
}

TEST_F(Checker, CatchesARetryThatStartsDuringTheCallThatTimedOut) {
    run.calls.push_back({.offset = 0, .start = 1, .end = 12});
    EXPECT_EQ(broken(), Rules{Overlap});
}

TEST_F(Checker, LetsOneBatchHoldAKeyInOrder) {
    run.calls = {done(0, 10), done(1, 10), done(2, 10)};
    EXPECT_EQ(broken(), (Rules{Order, Overlap}));
    for (auto& call : run.calls) call.batch = 7;
    EXPECT_EQ(broken(), Rules{});
}

TEST_F(Checker, AllowsARepeatOnlyOfWhatACrashLeftUncommitted) {
    run.calls.push_back(done(1, 50, 1));
    EXPECT_EQ(broken(), Rules{Repeat});
    interruptions = {{crash, 0, 40}};
    EXPECT_EQ(broken(), Rules{});
    run.commits.push_back({.at = 30, .offset = 0, .finished = {{1, 2}}});
    EXPECT_EQ(broken(), Rules{Repeat});
    EXPECT_EQ(broken({.forgotten_ranges = true}), Rules{});
    run.commits.push_back({.at = 31, .offset = 2});
    EXPECT_EQ(broken({.forgotten_ranges = true}), Rules{Repeat});
}

TEST_F(Checker, ALaterCrashExcusesNoRepeat) {
    run.calls.push_back(done(1, 50));
    interruptions = {{crash, 0, 60}};
    EXPECT_EQ(broken(), Rules{Repeat});
}

TEST_F(Checker, CatchesACallOnADeadLetteredRecord) {
    run.calls[1].done = false;
    run.dead_letters = {{1, 30}};
    run.calls.push_back(done(1, 50, 1));
    EXPECT_EQ(broken(), Rules{Repeat});
}

TEST_F(Checker, CatchesAReplayThatSkipsTheNewerRecordOfAKey) {
    interruptions = {{crash, 0, 40}};
    run.calls.push_back(done(0, 50, 1));
    EXPECT_EQ(broken(), Rules{Order});
    run.calls.push_back(done(2, 60, 1));
    EXPECT_EQ(broken(), Rules{});
}

TEST_F(Checker, ACallMayOverlapWithTheNextOwnersOnlyAfterALoss) {
    run.calls.push_back({.offset = 0, .consumer = 1, .start = 1});
    EXPECT_EQ(broken(), Rules{Overlap});
    interruptions = {{Interruption::Kind::Loss, 1, 90}};
    EXPECT_EQ(broken(), Rules{});
}

TEST_F(Checker, CatchesACommitAheadOfTheWork) {
    run.commits.push_back({.at = 12, .offset = 1});
    EXPECT_EQ(broken(), Rules{UnsafeCommit});
    run.commits.back() = {.at = 17, .offset = 1, .finished = {{2, 3}}};
    EXPECT_EQ(broken(), Rules{UnsafeCommit});
    run.commits.back() = {.at = 101, .offset = 4};
    EXPECT_EQ(broken(), Rules{UnsafeCommit});
}

TEST_F(Checker, CatchesACommitThatGoesBackwards) {
    run.commits.push_back({.at = 50, .offset = 2});
    run.commits.push_back({.at = 60, .offset = 1});
    EXPECT_EQ(broken(), Rules{BackwardCommit});
    EXPECT_EQ(broken({.rewinds = true}), Rules{});
}

TEST_F(Checker, CatchesAPartitionThatStopsShortOfItsEnd) {
    run.log_end = 4;
    EXPECT_EQ(broken(), Rules{Progress});
    EXPECT_EQ(broken({.unfinished = true}), Rules{});
}

}  // namespace
}  // namespace penstock::checker

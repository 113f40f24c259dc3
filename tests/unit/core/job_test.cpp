#include <gtest/gtest.h>

#include <barrier>
#include <thread>

#include "unit/core/rig.hpp"

namespace penstock::core {
namespace {

/// Makes the engine think that calls cost nothing, so that it packs many in a job.
void warm_up(Rig& rig) {
    rig.feed("_");
    rig.work();
}

TEST(Job, ClosingItTakesBackWhatHasNotStarted) {
    Rig rig;
    warm_up(rig);
    rig.feed("a b c");
    Job& job = rig.begin();
    ASSERT_EQ(job.size(), 3);
    EXPECT_EQ(job.close(), 1);
    job.end_call(Verdict::Done, rig);
    EXPECT_EQ(job.next_call(rig), nullptr);
}

TEST(Job, AFailureStopsOnlyItsOwnLane) {
    Rig rig;
    warm_up(rig);
    rig.fails = {{2, Verdict::Retry}};
    rig.feed("a a a b b");
    EXPECT_EQ(rig.work(), "1 2 4 5");
    EXPECT_EQ(rig.progress(), "2 +4..6");
}

TEST(Job, ACallThatTurnsSlowHoldsUpOnlyItsKey) {
    Rig rig{{.concurrency = 2}};
    warm_up(rig);
    rig.feed("a b a c");
    Job& slow = rig.begin();
    rig.pass(20ms);
    EXPECT_EQ(rig.work_after(20ms), "2 4");
    rig.end(slow);
    EXPECT_EQ(rig.work(), "3");
}

TEST(Job, ResultsAreCollectedWhileItRuns) {
    Rig rig;
    warm_up(rig);
    rig.feed("a a a");
    Job& job = rig.begin();
    job.end_call(Verdict::Done, rig);
    ASSERT_NE(job.next_call(rig), nullptr);
    rig.pass(20ms);
    EXPECT_EQ(rig.progress(), "2");
}

TEST(JobSizer, PacksCheapCallsAndSendsSlowOnesAlone) {
    JobSizer unmeasured, cheap, slow;
    cheap.measured(100us, 100);
    slow.measured(1s, 1);
    EXPECT_EQ(unmeasured.records(), 1);
    EXPECT_EQ(cheap.records(), 200);
    EXPECT_EQ(slow.run(), 1);
    EXPECT_EQ(slow.spare(4, 1), 0);
}

TEST(JobSizer, MakesJobsLongerOnlyAsABacklogGrows) {
    JobSizer sizer;
    sizer.measured(50us, 1);
    EXPECT_EQ(sizer.records(20), 4);
    EXPECT_EQ(sizer.records(160), 10);
    EXPECT_EQ(sizer.records(10'000), 20);
}

/// Counts the calls on each offset in plain integers, and leaves a report on each result, so that
/// a sanitizer sees any that is read before it is published.
struct CountingHandler final : Handler, Clock {
    std::vector<int> calls;

    Verdict handle(Call& call) noexcept override {
        for (const auto* record : call.records) ++calls[record->offset];
        for (Result& result : call.results) result.details().reason = "read by the other thread";
        return Verdict::Done;
    }

    [[nodiscard]] Time now() const override { return dawn; }
};

TEST(Job, EachRecordRunsOnceWhileAnotherThreadCollectsAndCloses) {
    constexpr std::size_t records = 8;
    constexpr std::size_t rounds = 400;
    for (Options options : {Options{}, batches()}) {
        // So that there is one job at a time.
        options.commit = {.enabled = false, .sync = true};
        Rig rig{options};
        CountingHandler handler;
        handler.calls.resize(records * rounds);
        Job* job = nullptr;
        std::barrier gate{2};
        const std::jthread worker{[&] {
            for (gate.arrive_and_wait(); job != nullptr; gate.arrive_and_wait()) {
                job->run(handler, handler);
                gate.arrive_and_wait();
            }
        }};
        for (std::size_t round = 0; round < rounds || !rig.jobs.empty(); ++round) {
            if (round < rounds) rig.feed("a b a c a b _ _");
            rig.engine.step();
            job = &Rig::take(rig.jobs);
            // The worker is at a different point in each round.
            const std::size_t claims = round % (job->size() + 1);
            gate.arrive_and_wait();
            while (job->claimed() < claims) std::this_thread::yield();
            rig.engine.execute({Command::Kind::Pause});
            gate.arrive_and_wait();
            rig.engine.job_ended(*job);
            rig.engine.execute({Command::Kind::Resume});
            rig.engine.step();
        }
        job = nullptr;
        gate.arrive_and_wait();
        EXPECT_EQ(handler.calls, std::vector<int>(records * rounds, 1));
        EXPECT_EQ(rig.progress(), "3200");
    }
}

}  // namespace
}  // namespace penstock::core

#include <stdexcept>
#include <thread>

#include "unit/plugin/fixture.hpp"

namespace penstock::plugin {
namespace {

/// Does with each completion what `work` does, on a thread of its own.
template <typename Work>
Trial trial_on_threads(Work work, const std::vector<Sample>& samples) {
    const auto threads = std::make_shared<std::vector<std::jthread>>();
    auto handle = [threads, work](const Record&, Completion completion) {
        threads->emplace_back(work, std::move(completion));
    };
    return trial_of(handle, samples);
}

TEST(AsyncHandler, EmitsAndFinishesLaterFromAnotherThread) {
    const auto work = [](Completion completion) {
        EXPECT_FALSE(completion.cancelled());
        completion.emit({.topic = "out", .value = completion.record().value()});
        completion.finish(completion.record().attempt() == 1 ? retry("later") : done());
    };
    const auto trial = trial_on_threads(work, {sample("a", "1"), sample("a", "2")});
    EXPECT_THAT(summary(trial), ElementsAre("done 2", "done 2"));
    ASSERT_EQ(trial.fates[1].emitted.size(), 1);
    EXPECT_EQ(trial.fates[1].emitted[0].value, "2");
}

TEST(AsyncHandler, ADroppedCompletionIsARetryWhereverItIsDropped) {
    const auto dropped = ElementsAre(HasSubstr("retry 5 the handler dropped its Completion"));
    EXPECT_THAT(summary(trial_on_threads([](Completion) {}, {sample("a", "1")})), dropped);
    EXPECT_THAT(summary(trial_of([](const Record&, Completion) {}, {sample("a", "1")})), dropped);
    const auto overwrite = [](const Record&, Completion completion) { completion = {}; };
    EXPECT_THAT(summary(trial_of(overwrite, {sample("a", "1")})), dropped);
}

TEST(AsyncHandler, AnExceptionGivesItsOwnReason) {
    const auto handle = [](const Record& record, Completion) {
        decode::string(record.value());
        throw std::runtime_error{"oops"};
    };
    const auto trial = trial_of(handle, {sample("a", "1"), sample("b", std::nullopt)});
    EXPECT_THAT(summary(trial),
                ElementsAre("retry 5 oops", "reject 1 expected a string, but found null"));
    EXPECT_TRUE(trial.faults.empty());
}

TEST(AsyncHandler, ASecondFinishChangesNothingAndIsReported) {
    const auto handle = [](const Record&, Completion completion) {
        completion.finish(reject("first"));
        completion.finish(done());
    };
    const auto trial = trial_of(handle, {sample("a", "1")});
    EXPECT_THAT(summary(trial), ElementsAre("reject 1 first"));
    EXPECT_THAT(trial.faults, ElementsAre("the handler finished a Completion twice"));
}

TEST(AsyncHandler, AFinishWithinTheCallCannotOvertakeAnEarlierOne) {
    const auto handle = [](const Record&, Completion completion) {
        std::jthread{[&] { completion.finish(reject("first")); }}.join();
        completion.finish(done());
    };
    const auto trial = trial_of(handle, {sample("a", "1")});
    EXPECT_THAT(summary(trial), ElementsAre("reject 1 first"));
    EXPECT_THAT(trial.faults, ElementsAre("the handler finished a Completion twice"));
}

TEST(AsyncHandler, ACallMayFinishAnEarlierOneAndThenItself) {
    const auto kept = std::make_shared<Completion>();
    const auto handle = [kept](const Record&, Completion completion) {
        if (!kept->pending()) return void(*kept = std::move(completion));
        kept->finish(reject("earlier"));
        completion.finish(done());
    };
    const auto trial = trial_of(handle, {sample("a", "1"), sample("b", "2")});
    EXPECT_THAT(summary(trial), ElementsAre("reject 1 earlier", "done 1"));
}

struct Hoarder {
    void handle(const Record&, Completion completion) { kept.push_back(std::move(completion)); }

    std::vector<Completion> kept;
};

TEST(AsyncHandler, ATrialEndsThoughACallNeverDoes) {
    auto pipeline = pipeline_with();
    pipeline.options.timeout = 1ms;
    const std::vector samples{sample("a", "1"), sample("a", "2")};
    const auto trial = run_trial(pipeline, {}, samples, handler<Hoarder>("hoarder").get());
    EXPECT_THAT(summary(trial), ElementsAre(HasSubstr("unfinished 1"), "not run 0"));
    EXPECT_TRUE(trial.faults.empty());
}

}  // namespace
}  // namespace penstock::plugin

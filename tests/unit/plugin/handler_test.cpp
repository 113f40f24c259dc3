#include <stdexcept>

#include "plugin/crash_report.hpp"
#include "unit/plugin/fixture.hpp"

namespace penstock::plugin {
namespace {

Outcome as_its_value_says(const Record& record, Context&) {
    const auto value = record.value();
    if (value == "retry") return retry("later");
    if (value == "down") return unavailable("no route", 10min);
    if (value == "reject") return reject("never");
    if (value == "twice") return record.attempt() < 3 ? retry("later") : done();
    if (value == "throw") throw std::runtime_error{"oops"};
    if (value == "throw 7") throw 7;
    if (value == "code 0") return Outcome{0};
    return done();
}

std::vector<std::string> outcomes(const std::vector<std::string>& values) {
    std::vector<Sample> samples;
    samples.reserve(values.size());
    for (const auto& value : values) samples.push_back(sample("key", value));
    return summary(trial_of(&as_its_value_says, samples));
}

TEST(Handler, EachOutcomeReachesTheEngineAndAFailureDoesNotEndTheTrial) {
    EXPECT_THAT(outcomes({"retry", "down", "reject", "twice", "ok"}),
                ElementsAre("retry 5 later", "unavailable 5 no route", "reject 1 never", "done 3",
                            "done 1"));
}

TEST(Handler, AnExceptionOfAnyTypeAndAnUnknownCodeAreRetries) {
    EXPECT_THAT(outcomes({"throw", "throw 7", "code 0"}),
                ElementsAre("retry 5 oops", HasSubstr("retry 5 it threw something"),
                            "retry 5 the handler returned the unknown result code 0"));
}

TEST(Handler, ATrialEndsThoughTheDependencyIsDownForEveryKey) {
    std::vector<Sample> samples(50, sample(std::nullopt, "down"));
    EXPECT_THAT(summary(trial_of(&as_its_value_says, samples)),
                ::testing::Each("unavailable 5 no route"));
}

TEST(Handler, RecordsBeyondTheWindowRunInTheOrderGiven) {
    auto pipeline = pipeline_with();
    pipeline.options.window.records = 4;
    std::vector<Sample> samples(100, sample("key", "ok"));
    std::vector<std::int64_t> expected;
    for (auto& each : samples) each.offset = expected.emplace_back(100 - std::ssize(expected));
    std::vector<std::int64_t> seen;
    const auto note = [&](const Record& record, Context&) {
        seen.push_back(record.offset());
        return done();
    };
    trial_of(note, samples, pipeline);
    EXPECT_EQ(seen, expected);
}

TEST(Handler, PartitionsAreReadInTheOrderGiven) {
    std::vector<Sample> samples(3, sample("key", "ok"));
    samples[0].partition = samples[2].partition = 1;
    samples[2].key = "other";
    std::string seen;
    const auto note = [&](const Record& record, Context&) {
        seen += record.id() + ' ';
        return done();
    };
    trial_of(note, samples);
    EXPECT_EQ(seen, "t/1@0 t/0@0 t/1@1 ");
}

TEST(Handler, SeesTheRecordWithNullApartFromEmpty) {
    const Sample given{
        {"orders", std::nullopt, "", {{"h", "1"}, {"n", {}}, {"h", "2"}}, 99}, 3, 42};
    const auto inspect = [](const Record& record, Context& context) {
        EXPECT_EQ(record.id(), "orders/3@42");
        EXPECT_EQ(record.timestamp(), 99);
        EXPECT_FALSE(record.has_key());
        EXPECT_TRUE(record.has_value());
        EXPECT_EQ(record.headers().size(), 3);
        EXPECT_EQ(record.header("h"), "2");
        EXPECT_TRUE(is_null(*record.header("n")));
        EXPECT_EQ(record.header("x"), std::nullopt);
        context.emit({.topic = "out", .key = record.key(), .value = record.value()});
        return done();
    };
    const auto emitted = trial_of(inspect, {given}).fates[0].emitted;
    ASSERT_EQ(emitted.size(), 1);
    EXPECT_EQ(emitted[0].key, std::nullopt);
    EXPECT_EQ(emitted[0].value, "");
}

TEST(Handler, WhatAFailedAttemptEmittedIsNotSent) {
    const auto emit = [](const Record& record, Context& context) {
        context.emit({.topic = "out", .value = std::to_string(record.attempt())});
        return record.attempt() == 1 ? retry("later") : done();
    };
    const auto emitted = trial_of(emit, {sample("k", "v")}).fates[0].emitted;
    ASSERT_EQ(emitted.size(), 1);
    EXPECT_EQ(emitted[0].value, "2");
}

TEST(Handler, IsCancelledOnceItsDeadlineHasPassed) {
    const auto report = [](const Record&, Context& context) {
        const bool cancelled = context.cancelled();
        EXPECT_EQ(cancelled, context.deadline() <= std::chrono::steady_clock::now());
        return cancelled ? reject("cancelled") : done();
    };
    auto hasty = pipeline_with();
    hasty.options.timeout = 0s;
    EXPECT_THAT(summary(trial_of(report, {sample("k", "v")})), ElementsAre("done 1"));
    EXPECT_THAT(summary(trial_of(report, {sample("k", "v")}, hasty)),
                ElementsAre("reject 1 cancelled"));
}

TEST(BatchHandler, FailsAndEmitsForSingleRecords) {
    const auto handle = [](Batch& batch, Context&) {
        for (std::size_t i = 0; i < batch.size(); ++i) {
            if (batch[i].value() == "bad") batch.fail(i, reject("bad row"));
            batch.emit(i, {.topic = "out", .value = batch[i].value()});
        }
        return done();
    };
    const auto trial = trial_of(handle, {sample("a", "1"), sample("b", "bad"), sample("b", "3")});
    EXPECT_THAT(summary(trial), ElementsAre("done 1", "reject 1 bad row", "done 1"));
    EXPECT_TRUE(trial.fates[1].emitted.empty());
    EXPECT_EQ(trial.fates[2].emitted.at(0).value, "3");
}

TEST(BatchHandler, AnUndecodablePayloadIsRejectedAlone) {
    const auto handle = [](Batch& batch, Context&) {
        for (const Record& record : batch) decode::int16(record.value());
        return done();
    };
    EXPECT_THAT(
        summary(trial_of(handle, {sample("a", "12"), sample("b", "1"), sample("c", "12")})),
        ElementsAre("done 1", "reject 1 expected a short of 2 bytes, but found 1", "done 1"));
}

TEST(BatchHandler, AnIndexOutsideTheBatchIsNeverASuccess) {
    const auto handle = [](Batch& batch, Context&) {
        batch.fail(batch.size(), reject("off by one"));
        return done();
    };
    EXPECT_THAT(summary(trial_of(handle, {sample("a", "1")})),
                ElementsAre("retry 5 the handler gave an index that is outside its batch"));
}

TEST(BatchHandler, CannotEmitWithoutSayingForWhichRecord) {
    const auto handle = [](Batch&, Context& context) {
        context.emit({.topic = "out"});
        return done();
    };
    EXPECT_THAT(summary(trial_of(handle, {sample("a", "1")})),
                ElementsAre(HasSubstr("batch.emit")));
}

TEST(CrashReportDeathTest, TheLastLineNamesThePluginAndTheRecordButNotItsContent) {
    const auto crash = [] {
        install_crash_report();
        const auto handle = [](const Record& record, Context&) {
            if (record.offset() == 1) std::abort();
            return done();
        };
        trial_of(handle, {sample("a", "1"), sample("secret", "secret")});
    };
    EXPECT_DEATH(crash(), "critical: plugin test embedded crashed with SIGABRT on record t/0@1\n$");
}

}  // namespace
}  // namespace penstock::plugin

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <cstdlib>

#include "fixture.hpp"

namespace penstock::config {

TEST_F(Config, KeysThatAreLeftOutHaveTheEnginesDefaults) {
    const auto settings = read(with(""));
    const auto& options = settings.pipelines.at(0).options;
    EXPECT_EQ(options.window, core::Options{}.window);
    EXPECT_TRUE(options.commit.enabled);
    EXPECT_FALSE(options.dead_letter);
    EXPECT_TRUE(settings.listen->is_default);
    EXPECT_THAT(settings.notices, IsEmpty());
    EXPECT_THAT(settings.warnings, IsEmpty());
}

TEST_F(Config, KeysReachTheirSettings) {
    const auto p = pipeline(with(R"(ordering: partition
concurrency: 7
consumers: 2
timeout: 2s
start_from: error
rate_limit: 60/min
window: {records: 11, bytes: 1MiB}
batch: {records: 5, bytes: 2kB, linger: 0}
commit: {mode: sync, interval: 3s, every: 9 records}
retry: {attempts: 2, backoff: 1ms, max_backoff: 4ms}
dead_letter: {topic: d, max_consecutive: 3}
drain_timeout: 6s)"));
    const auto& o = p.options;
    EXPECT_EQ(std::tuple(o.ordering, p.concurrency, p.consumers, o.timeout, o.rate_limit),
              std::tuple(core::Ordering::Partition, 7U, 2U, 2s, 1.0));
    EXPECT_EQ(std::tuple(o.window, p.batch_records, o.batch.limit.bytes, o.batch.linger),
              std::tuple(core::Load{11, 1 << 20}, 5U, 2000U, 0s));
    EXPECT_EQ(std::tuple(o.commit.sync, o.commit.interval, o.commit.every),
              std::tuple(true, 3s, 9U));
    EXPECT_EQ(std::tuple(o.retry.attempts, o.retry.backoff, o.retry.max_backoff),
              std::tuple(2U, 1ms, 4ms));
    EXPECT_EQ(std::tuple(o.dead_letter->topic, o.dead_letter->max_consecutive, p.drain_timeout),
              std::tuple("d", 3U, 6s));
    EXPECT_FALSE(p.start_from);
}

TEST_F(Config, EveryErrorComesAtOnceInTheOrderOfTheFile) {
    EXPECT_EQ(errors(with("concurency: 4\n\n\ntimeout: 30\nlinger: 1s")),
              "app.yaml:7:5: unknown key \"concurency\"; did you mean \"concurrency\"?\n"
              "app.yaml:10:14: timeout needs a unit, such as 2s or 500ms\n"
              "app.yaml:11:5: unknown key \"linger\"; write it as batch: {linger: ...}");
}

TEST_F(Config, MissingKeysAreNamed) {
    EXPECT_THAT(errors("pipelines: {p: {}}"),
                AllOf(HasSubstr("needs brokers"), HasSubstr("needs a group"),
                      HasSubstr("needs a plugin"), HasSubstr("needs topics")));
    EXPECT_THAT(errors(""), HasSubstr("at least one pipeline"));
}

TEST_F(Config, SlipsAndContradictionsAreExplained) {
    for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
             {"pattern: a.*", "only one of"},
             {"group: h", "duplicate key \"group\", first at app.yaml:4:5"},
             {"timeout:", "7:5: timeout has no value"},
             {"window: 100", "window must be a map; its keys are records, bytes"},
             {"dead_letter: {topic: t}", "reads its own dead_letter.topic"},
             {"dead_letter: {max_consecutive: 1}", "needs a topic"},
             {"retry: {backoff: 2s, max_backoff: 1s}", "must not pass"},
             {"ordering: keys", "did you mean \"key\""},
             {"dead_letter: {topic: ${T}}", "in quotes"},
             {"x-note: \"open\ntimeout: 1s", "never closed"},
             {"x-note: \"orders\\..*\"", "single quotes"},
             {"x-note: caf\xE9", "not UTF-8"},
         }) {
        EXPECT_THAT(errors(with(keys)), HasSubstr(message)) << keys;
    }
    EXPECT_THAT(errors("kafka:\n\tbrokers: a"), HasSubstr("tabs"));
    EXPECT_THAT(errors(with("") + "---\nlog: {}"), HasSubstr("second document"));
    EXPECT_THAT(errors(","), HasSubstr("not valid YAML"));
}

TEST_F(Config, WhatPastingLeavesBehindIsNamedIfItDoesHarm) {
    EXPECT_THAT(errors(with("timeout:\u00A01s")),
                HasSubstr("app.yaml:7: this line has a no-break"));
    EXPECT_THAT(errors("```yaml\n" + with("") + "```"), HasSubstr("app.yaml:1: ``` is Markdown"));
    EXPECT_THAT(read(with("# a\u00A0b")).warnings, IsEmpty());
}

TEST_F(Config, AStandaloneConsumerCommitsOnlyWithAGroup) {
    const auto p = pipeline(absl::StrReplaceAll(with("assign: {a: all, b: [0, 2]}"),
                                                {{"group: g", ""}, {"topics: [t]", ""}}));
    EXPECT_FALSE(p.options.commit.enabled);
    EXPECT_FALSE(p.consumer_properties.contains("group.id"));
    EXPECT_FALSE(p.assign.at(0).partitions);
    EXPECT_THAT(*p.assign.at(1).partitions, ElementsAre(0, 2));
}

TEST_F(Config, ListenTakesAnAddressOrOff) {
    const auto listen = [&](const std::string& text) {
        return read(with("") + "http:\n  listen: " + text).listen;
    };
    EXPECT_FALSE(listen("off"));
    EXPECT_EQ(listen("127.0.0.1:0")->port, 0);
    EXPECT_EQ(listen("'[::1]:80'")->host, "::1");
    EXPECT_EQ(listen("8080")->host, "127.0.0.1");
    EXPECT_THROW(listen("localhost:70000"), Error);
}

TEST_F(Config, APluginsPathStartsAtTheFile) {
    const auto yaml = absl::StrReplaceAll(with(""), {{"jsonl", "./libx.so"}});
    EXPECT_EQ(pipeline(yaml).handler.plugin, folder / "libx.so");
}

TEST_F(Config, AMapsOwnKeysWinOverMergedOnesAndEarlierOverLater) {
    const auto p =
        pipeline("x-a: &a {timeout: 1s, consumers: 2}\nx-b: &b {timeout: 2s, concurrency: 3}\n" +
                 with("consumers: 4\n<<: [*a, *b]"));
    EXPECT_EQ(std::tuple(p.options.timeout, p.consumers, p.concurrency), std::tuple(1s, 4U, 3U));
}

TEST_F(Config, TheWayAFileIsSavedMakesNoDifference) {
    const auto clean = with("timeout: 7s");
    std::string wide = "\xFF\xFE";
    for (const char c : clean) wide += {c, '\0'};
    for (const auto& saved :
         {"\xEF\xBB\xBF" + clean, absl::StrReplaceAll(clean, {{"\n", "\r\n"}}), wide,
          absl::StrReplaceAll(clean, {{"\n", "\r"}}), "---\n" + clean + "---\n", clean + "...\n",
          clean.substr(0, clean.size() - 1), "# caf\xE9\n" + clean}) {
        EXPECT_EQ(pipeline(saved).options.timeout, 7s);
    }
}

TEST_F(Config, SubstitutionCannotChangeTheStructure) {
    setenv("PENSTOCK_TEST_VALUE", "a, b: ${c} #d", 1);
    write("secret", "s3\r\n");
    const auto id = [&](const std::string& text) {
        return consumer(with("properties:\n  client.id: " + text))["client.id"];
    };
    EXPECT_EQ(id("${PENSTOCK_TEST_VALUE}"), "a, b: ${c} #d");
    EXPECT_EQ(id("x${PENSTOCK_UNSET:-h:1}y"), "xh:1y");
    EXPECT_EQ(id("${PENSTOCK_UNSET:-${file:secret}}"), "s3");
    EXPECT_EQ(id("$${A}$b"), "${A}$b");
    EXPECT_EQ(errors(with("timeout: ${PENSTOCK_UNSET}")),
              "app.yaml:7:14: the environment variable PENSTOCK_UNSET is not set; set it, or write "
              "${PENSTOCK_UNSET:-default}");
    EXPECT_THAT(errors(with("timeout: ${file:absent}")), HasSubstr("absent cannot be read"));
}

TEST_F(Config, PastALimitTheFileIsRefused) {
    std::string laughs = "x-0: &a0 [x, x, x, x, x, x, x, x]\n";
    for (int i = 1; i < 20; ++i) {
        const auto alias = absl::StrCat("*a", i - 1, ", ");
        absl::StrAppend(&laughs, "x-", i, ": &a", i, " [", alias, alias, alias, alias, "]\n");
    }
    EXPECT_THAT(errors(laughs), HasSubstr("limit of 100000 values"));
    EXPECT_THAT(errors("a: &a [*a]"), HasSubstr("inside its own anchor"));
    EXPECT_THAT(errors(std::string(5'000, '[')), HasSubstr("nested past the limit of 32"));
    EXPECT_THAT(errors(std::string(2 << 20, '#')), HasSubstr("limit of 1 MiB"));
    write("big", std::string(2 << 20, 'x'));
    EXPECT_THAT(errors(with("timeout: ${file:big}")), HasSubstr("limit of 1 MiB"));
}

TEST_F(Config, TwoPipelinesInOneGroupAreQuestioned) {
    const std::string twin = "  q: {group: g, topics: [t], handler: {plugin: jsonl}}\n";
    EXPECT_THAT(read(with("") + twin).warnings, ElementsAre(HasSubstr("only some of the records")));
    EXPECT_THAT(errors(with_file("group.instance.id=i") + twin), HasSubstr("fence"));
}

}  // namespace penstock::config

#include "config/property.hpp"
#include "core/prefetch_budget.hpp"
#include "fixture.hpp"

namespace penstock::config {
namespace {

Properties java_reads(std::string_view text) {
    Report report;
    Properties result;
    for (const auto& entry : parse_properties(text, "c", report)) result[entry.name] = entry.value;
    report.throw_if_failed();
    return result;
}

const std::string strategy = "partition.assignment.strategy";
const std::string java = "org.apache.kafka.clients.consumer.";

}  // namespace

TEST(PropertiesFile, HasJavasSyntax) {
    EXPECT_EQ(java_reads("# x \\\n! y\n a = 1 \r\nb:2\rc 3\nd\ne==5 # 6\nf\\ \\=g=\\q\\\\\n"
                         "h=one, \\\n   # two\\\n\ni=x\\ty\\u00e9\\uD83D\\uDE00\nj=end\\"),
              (Properties{{"a", "1"},
                          {"b", "2"},
                          {"c", "3"},
                          {"d", ""},
                          {"e", "=5 # 6"},
                          {"f =g", "q\\"},
                          {"h", "one, # two"},
                          {"i", "x\ty\u00e9\U0001F600"},
                          {"j", "end"}}));
    EXPECT_THROW(java_reads("a=C:\\users"), Error);
}

TEST(PropertiesFile, IsUtf8OrLatin1) {
    EXPECT_EQ(java_reads("\xEF\xBB\xBFk=\xC3\xA9")["k"], "\u00e9");
    EXPECT_EQ(java_reads("k=\xE9")["k"], "\u00e9");
}

TEST_F(Config, AKeyWinsOverThePipelinesPropertiesAndThoseOverSharedOnesAndTheFile) {
    write("c.properties",
          "bootstrap.servers=f:1\ngroup.id=f\nclient.id=f\nclient.rack=f\n"
          "fetch.max.wait.ms=1\nsend.buffer.bytes=1");
    const auto settings = read(R"(
kafka:
  properties_file: c.properties
  properties: {group.id: s, client.id: s, client.rack: s}
pipelines:
  p:
    group: k
    topics: t
    handler: {plugin: jsonl}
    properties: {group.id: p, client.id: p, fetch.wait.max.ms: 2, send.buffer.bytes: }
)");
    const auto& properties = settings.pipelines[0].consumer_properties;
    EXPECT_THAT(properties, IsSupersetOf({Pair("group.id", "k"), Pair("client.id", "p"),
                                          Pair("client.rack", "s"), Pair("fetch.wait.max.ms", "2"),
                                          Pair("bootstrap.servers", "f:1")}));
    EXPECT_FALSE(properties.contains("socket.send.buffer.bytes"));
    EXPECT_THAT(settings.entries,
                IsSupersetOf({testing::FieldsAre("pipelines.p.properties.bootstrap.servers", "f:1",
                                                 "c.properties:1"),
                              testing::FieldsAre("pipelines.p.group", "k", "app.yaml:7:12"),
                              testing::FieldsAre("pipelines.p.timeout", "30s", "default")}));
}

TEST_F(Config, JavasNamesBecomeLibrdkafkas) {
    EXPECT_THAT(consumer(with_file("fetch.max.wait.ms=020\nreceive.buffer.bytes=-1\n"
                                   "send.buffer.bytes=4096\nconnections.max.idle.ms=-1\n"
                                   "request.timeout.ms=9000\nmetadata.max.age.ms=700")),
                IsSupersetOf({Pair("fetch.wait.max.ms", "20"), Pair("socket.timeout.ms", "9000"),
                              Pair("socket.receive.buffer.bytes", "0"),
                              Pair("socket.send.buffer.bytes", "4096"),
                              Pair("connections.max.idle.ms", "0"),
                              Pair("topic.metadata.refresh.interval.ms", "700")}));
}

TEST_F(Config, CommitsAndResetsAreOursAndNeverTheClients) {
    const auto p = pipeline(with_file(
        "enable.auto.commit=true\nauto.commit.interval.ms=250\nauto.offset.reset=latest\n"
        "max.poll.records=7\nmax.poll.interval.ms=60000\nenable.auto.offset.store=true\nacks=0"));
    EXPECT_EQ(std::tuple(p.options.commit.interval, p.start_from->kind, p.max_poll_records,
                         p.max_poll_interval),
              std::tuple(250ms, core::Position::Kind::End, 7U, 1min));
    for (const auto* name : {"enable.auto.commit", "auto.commit.interval.ms", "auto.offset.reset",
                             "max.poll.records", "enable.auto.offset.store", "acks"}) {
        EXPECT_FALSE(p.consumer_properties.contains(name) || p.producer_properties.contains(name));
    }
    EXPECT_FALSE(pipeline(with_file("auto.offset.reset=none")).start_from);
    EXPECT_TRUE(pipeline(with_file("enable.auto.commit=false")).options.commit.enabled);
}

TEST_F(Config, AResetByDurationCountsBackFromNow) {
    const auto ago = [] {
        const auto then = std::chrono::system_clock::now().time_since_epoch() - 26h - 30min;
        return std::chrono::duration_cast<std::chrono::milliseconds>(then).count();
    };
    const auto before = ago();
    const auto start = pipeline(with_file("auto.offset.reset=by_duration:P1DT2H30M")).start_from;
    EXPECT_THAT(start->value, AllOf(testing::Ge(before), testing::Le(ago())));
    EXPECT_THAT(errors(with_file("auto.offset.reset=by_duration:P1M")), HasSubstr("PT1H"));
}

TEST_F(Config, EachClientGetsOnlyItsOwnProperties) {
    const auto p = pipeline(with_file("linger.ms=9\nfetch.min.bytes=5\nclient.rack=r"));
    EXPECT_THAT(p.producer_properties,
                IsSupersetOf({Pair("linger.ms", "9"), Pair("client.rack", "r")}));
    EXPECT_FALSE(p.producer_properties.contains("group.id"));
    EXPECT_FALSE(p.producer_properties.contains("fetch.min.bytes"));
    EXPECT_FALSE(p.consumer_properties.contains("linger.ms"));
}

TEST_F(Config, FetchSizesAreLoweredToEachConsumersShareOfTheWindow) {
    const auto settings =
        read(with_file("fetch.max.bytes=2147483647\nmax.partition.fetch.bytes=2000",
                       "consumers: 2\nwindow: {records: 100, bytes: 8MiB}"));
    const auto& properties = settings.pipelines[0].consumer_properties;
    EXPECT_EQ(std::stoul(properties.at("fetch.max.bytes")),
              core::prefetch_budget({50, 4 << 20}).fetch_bytes);
    EXPECT_EQ(properties.at("max.partition.fetch.bytes"), "2000");
    EXPECT_THAT(settings.notices, ElementsAre(HasSubstr("fetch.max.bytes is lowered")));
}

TEST_F(Config, JavasFetchWaitCountsOnlyWhereFetchesWaitToFill) {
    EXPECT_FALSE(consumer(with_file("fetch.max.wait.ms=500")).contains("fetch.wait.max.ms"));
    EXPECT_EQ(consumer(with_file("fetch.max.wait.ms=500\nfetch.min.bytes=9"))["fetch.wait.max.ms"],
              "500");
}

TEST_F(Config, AssignorsGoByShortOrClassNames) {
    EXPECT_EQ(consumer(with(""))[strategy], "cooperative-sticky");
    EXPECT_EQ(consumer(with("assignor: [roundrobin, range]"))[strategy], "roundrobin,range");
    EXPECT_EQ(consumer(with_file(strategy + "=" + java + "RangeAssignor"))[strategy], "range");
    const auto pair = read(
        with_file(strategy + "=" + java + "RangeAssignor, " + java + "CooperativeStickyAssignor"));
    EXPECT_EQ(pair.pipelines[0].consumer_properties.at(strategy), "cooperative-sticky");
    EXPECT_THAT(pair.notices, ElementsAre(HasSubstr("becomes cooperative-sticky")));
}

TEST_F(Config, AssignorsThatTheClientLacksAreRefusedWithWhatToUse) {
    const auto by_class = with_file(strategy + "=" + java + "StickyAssignor");
    for (const auto& yaml : {with("assignor: sticky"), with("assignor: com.acme.Mine"), by_class}) {
        EXPECT_THAT(errors(yaml), AllOf(HasSubstr("cooperative-sticky"), HasSubstr("{broker: ")));
    }
    EXPECT_THAT(errors(with("assignor: [range, cooperative-sticky]")), HasSubstr("cannot mix"));
}

TEST_F(Config, AnAssignorOnTheBrokerMeansTheConsumerProtocol) {
    const auto by_key = consumer(with_file("group.protocol=classic\nsession.timeout.ms=45000",
                                           "assignor: {broker: uniform}"));
    EXPECT_THAT(by_key, IsSupersetOf({Pair("group.protocol", "consumer"),
                                      Pair("group.remote.assignor", "uniform")}));
    EXPECT_FALSE(by_key.contains(strategy) || by_key.contains("session.timeout.ms"));
    const auto by_property = consumer(with_file("group.protocol=CONSUMER"));
    EXPECT_EQ(by_property.at("group.protocol"), "consumer");
    EXPECT_FALSE(by_property.contains(strategy));
    EXPECT_THAT(errors(with_file("group.protocol=consumer", "assignor: range")),
                HasSubstr("runs in the client"));
}

TEST_F(Config, HeartbeatsMustFitTheSession) {
    const auto with_heartbeat = [&](const std::string& interval) {
        return with_file("session.timeout.ms=9000\nheartbeat.interval.ms=" + interval);
    };
    EXPECT_THAT(read(with_heartbeat("3000")).warnings, IsEmpty());
    EXPECT_THAT(read(with_heartbeat("3001")).warnings, ElementsAre(HasSubstr("above a third")));
    EXPECT_THAT(errors(with_heartbeat("9000")), HasSubstr("must be below session.timeout.ms"));
    EXPECT_EQ(consumer(with_file("session.timeout.ms=900"))["heartbeat.interval.ms"], "300");
    EXPECT_EQ(consumer(with_file("session.timeout.ms=3000"))["heartbeat.interval.ms"], "500");
}

TEST_F(Config, QuotesAreKeptAsJavaKeepsThemButPointedOut) {
    const auto settings = read(with_file("client.id='a'"));
    EXPECT_EQ(settings.pipelines[0].consumer_properties.at("client.id"), "'a'");
    EXPECT_THAT(settings.warnings, ElementsAre(HasSubstr("quotes are part")));
    EXPECT_THAT(errors(with_file("security.protocol=\"SASL_SSL\"\nsasl.password=p")),
                AllOf(HasSubstr("quotes are part"), Not(HasSubstr("no effect"))));
}

TEST_F(Config, BadPropertiesAreExplained) {
    for (const auto& [lines, message] : std::vector<std::pair<std::string, std::string>>{
             {"\nsesion.timeout.ms=1",
              "c.properties:2: unknown property \"sesion.timeout.ms\"; did"},
             {"session.timeout.ms=30s", "must be a plain number from 1 to 3600000"},
             {"isolation.level=x", "one of read_uncommitted, read_committed"},
             {"max.poll.records=0", "whole number"},
             {"fetch.max.wait.ms=1\nfetch.wait.max.ms=2", "two values"},
             {"session.timeout.ms=9000\nmax.poll.interval.ms=8000", "at least session.timeout.ms"},
             {"group.protocol=consumer\nsession.timeout.ms=9000", "group.consumer.session"},
             {"group.remote.assignor=uniform", "needs group.protocol=consumer"},
             {"transactional.id=t", "no transactions"},
         }) {
        EXPECT_THAT(errors(with_file(lines)), HasSubstr(message)) << lines;
    }
}

}  // namespace penstock::config

#include <functional>
#include <thread>

#include "unit/plugin/fixture.hpp"

namespace penstock::plugin {
namespace {

using Constructor = std::function<void(Setup&)>;

/// A handler whose constructor is whatever the test says.
struct Constructed {
    explicit Constructed(Setup& setup) { (*static_cast<Constructor*>(setup.raw().data))(setup); }
    Outcome handle(const Record&, Context&) { return done(); }
};

Embedded constructed_by(Constructor constructor) {
    return detail::embed<Constructed>("mine", std::move(constructor));
}

std::string refusal_of(const std::string& config, Constructor constructor) {
    return refusal(pipeline_with(config), constructed_by(std::move(constructor)).get());
}

TEST(PluginConfig, ReadsEachType) {
    const auto read = [](penstock::Setup& setup) {
        const Config config = setup.config();
        EXPECT_EQ(config.string("s"), "x");
        EXPECT_EQ(config.integer("i"), -10);
        EXPECT_EQ(config.number("n"), 0.5);
        EXPECT_TRUE(config.boolean("b"));
        EXPECT_EQ(config.duration("d"), 1500ms);
        EXPECT_EQ(config.list("l").at(1).integer(), 2);
        EXPECT_EQ(config.map("m").at(0).key(), "z");
        EXPECT_EQ(config.string("empty", "fallback"), "fallback");
        EXPECT_EQ(config.duration("absent", 2s), 2s);
    };
    EXPECT_EQ(refusal_of("{s: x, i: -010, n: 0.5, b: true, d: 1.5s, l: [1, 2], m: {z: 1, a: 2}, "
                         "empty: }",
                         read),
              "");
}

TEST(PluginConfig, AWrongTypeGivesItsPlaceAndNotItsValue) {
    EXPECT_EQ(refusal_of("{db: {port: hunter2}}",
                         [](penstock::Setup& setup) {
                             std::ignore = setup.config().at("db").integer("port");
                         }),
              "app.yaml:8:27: config.db.port must be a whole number (plugin \"mine\")");
}

TEST(PluginConfig, EveryKeyThatNobodyReadIsReported) {
    const auto read = [](penstock::Setup& setup) {
        std::ignore = setup.config().at("db").integer("port", 1);
    };
    EXPECT_EQ(
        refusal_of("{db: {prot: 2}, other: 1}", read),
        "app.yaml:8:21: plugin \"mine\" does not read the key \"prot\"; did you mean "
        "\"port\"?\napp.yaml:8:31: plugin \"mine\" does not read the key \"other\"; check its "
        "spelling, or remove it");
}

TEST(PluginConfig, AMissingKeyPointsAtItsMisspelling) {
    const auto read = [](penstock::Setup& setup) { std::ignore = setup.config().string("table"); };
    EXPECT_THAT(refusal_of("{tabel: x, later: 1}", read),
                AllOf(HasSubstr("config needs the key \"table\""), HasSubstr("did you mean"),
                      Not(HasSubstr("later"))));
}

TEST(PluginSetup, AConstructorThatThrowsStopsTheStart) {
    EXPECT_EQ(refusal_of("{}", [](penstock::Setup&) { throw std::runtime_error{"no database"}; }),
              "app.yaml:7:15: plugin \"mine\" could not start: no database");
}

TEST(PluginMetrics, AddUpAcrossInstancesAndThreads) {
    std::vector<std::jthread> threads;
    const auto embedded = constructed_by([&](penstock::Setup& setup) {
        threads.emplace_back([rows = setup.counter("rows"),
                              sizes = setup.histogram("sizes", "", {1, 2, 3, 4, 5, 6, 7, 8})] {
            for (int i = 0; i < 1000; ++i) {
                rows.add(2);
                sizes.observe(i % 10);
            }
        });
    });
    FakeControl control;
    Plugin plugin{pipeline_with(), {}, control, embedded.get()};
    for (int i = 0; i < 4; ++i) std::ignore = plugin.make_handler();
    threads.clear();

    const auto families = plugin.metrics();
    ASSERT_EQ(families.size(), 2);
    EXPECT_EQ(families[0].name, "penstock_plugin_rows_total");
    EXPECT_EQ(families[0].metric[0].counter.value, 8000);
    const auto& sizes = families[1].metric[0].histogram;
    EXPECT_EQ(sizes.sample_count, 4000);
    EXPECT_EQ(sizes.sample_sum, 18000);
    EXPECT_EQ(sizes.bucket.at(0).cumulative_count, 800);
    EXPECT_EQ(sizes.bucket.at(7).cumulative_count, 3600);
}

TEST(PluginMetrics, ThatPrometheusCouldNotReadStopTheStart) {
    EXPECT_THAT(
        refusal_of("{}", [](penstock::Setup& setup) { std::ignore = setup.counter("a b"); }),
        HasSubstr("\"a b\" may have only letters"));
    EXPECT_THAT(
        refusal_of("{}",
                   [](penstock::Setup& setup) { std::ignore = setup.histogram("h", "", {2, 1}); }),
        HasSubstr("rising bounds"));
}

struct Stateful {
    struct Shared {
        explicit Shared(Setup& setup) : control{setup.control()} {}

        void on_assigned(std::span<penstock::Assigned> partitions) {
            partitions[0].start = partitions[0].committed.value_or(0) + 1;
        }
        void on_revoked(std::span<const Partition> partitions) const {
            control.seek(partitions[0], 7);
            control.pause({"t"});
            control.seek(partitions[0], -1);
            control.request_commit();
            control.stop();
        }
        void on_lost(const std::span<const Partition>) const { throw std::runtime_error{"lost"}; }

        penstock::Control control;
    };
    static constexpr std::size_t default_concurrency = 2;

    explicit Stateful(Shared& shared) { seen.push_back(&shared); }
    Outcome handle(const Record&, Context&) { return done(); }

    static inline std::vector<const Shared*> seen;
};

class SharedObject : public ::testing::Test {
protected:
    FakeControl control;
    Embedded embedded = handler<Stateful>("stateful");
    Plugin plugin{pipeline_with(), {}, control, embedded.get()};
    std::vector<core::TopicPartition> partitions{{"t", 3}};
};

TEST_F(SharedObject, IsOneForAllInstances) {
    Stateful::seen.clear();
    for (int i = 0; i < 2; ++i) std::ignore = plugin.make_handler();
    EXPECT_EQ(Stateful::seen.at(0), Stateful::seen.at(1));
    EXPECT_EQ(settled_by(plugin).concurrency, 2);
}

struct Bulky {
    static constexpr std::size_t default_batch_records = 7;

    Outcome handle(Batch&, Context&) { return done(); }
};

TEST(DefaultBatchRecords, HoldsUnlessThePipelineGivesANumber) {
    FakeControl control;
    const Embedded embedded = handler<Bulky>("bulky");
    auto pipeline = pipeline_with();
    EXPECT_EQ(settled_by(Plugin{pipeline, {}, control, embedded.get()}).batch.limit.records, 7);
    pipeline.batch_records = 9;
    EXPECT_EQ(settled_by(Plugin{pipeline, {}, control, embedded.get()}).batch.limit.records, 9);
}

TEST_F(SharedObject, IsNotBuiltForMoreBlockingCallsThanThreadsAreAllowed) {
    auto pipeline = pipeline_with();
    pipeline.concurrency = 10'001;
    EXPECT_THAT(refusal(pipeline, embedded.get()), HasSubstr("concurrency must be at most 10000"));
    pipeline.concurrency = 10'000;
    EXPECT_EQ(refusal(pipeline, embedded.get()), "");
}

TEST_F(SharedObject, ChoosesWhereAPartitionStarts) {
    std::vector<Assigned> assigned{{{"t", 0}, 41}, {{"t", 1}, 5}};
    EXPECT_EQ(plugin.on_assigned(assigned), std::nullopt);
    EXPECT_EQ(assigned[0].start, 42);
    EXPECT_EQ(assigned[1].start, std::nullopt);
}

TEST_F(SharedObject, SteersThePipelineButCannotSeekToANegativeOffset) {
    EXPECT_EQ(plugin.on_revoked(partitions), std::nullopt);
    using enum core::Command::Kind;
    ASSERT_EQ(control.commands.size(), 3);
    const auto& [seek, pause, commit] =
        std::tie(control.commands[0], control.commands[1], control.commands[2]);
    EXPECT_EQ(std::tuple(seek.kind, seek.partition, seek.position.value), std::tuple(Seek, 3, 7));
    EXPECT_EQ(std::tuple(pause.kind, pause.topic), std::tuple(Pause, "t"));
    EXPECT_EQ(pause.partition, std::nullopt);
    EXPECT_EQ(commit.kind, Commit);
    EXPECT_TRUE(control.stopped);
}

TEST_F(SharedObject, AHookThatThrowsGivesItsReason) {
    EXPECT_EQ(plugin.on_lost(partitions), "lost");
}

}  // namespace
}  // namespace penstock::plugin

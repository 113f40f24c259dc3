#include "unit/plugin/fixture.hpp"

namespace penstock::plugin {
namespace {

struct Broken {
    std::string file;
    std::string complaint;
};

void PrintTo(const Broken& broken, std::ostream* out) { *out << broken.file; }

class BrokenPlugin : public ::testing::TestWithParam<Broken> {};

TEST_P(BrokenPlugin, IsRefusedByNameWithItsPlaceAndTheCause) {
    const auto path = TEST_PLUGINS "/libbroken_" + GetParam().file + ".so";
    EXPECT_THAT(refusal(pipeline_with("{}", path)),
                AllOf(::testing::ContainsRegex("^app.yaml:7:15: plugin \"[^\"]*broken"),
                      HasSubstr(GetParam().complaint)));
}

INSTANTIATE_TEST_SUITE_P(
    Loader, BrokenPlugin,
    ::testing::Values(Broken{"absent", "does not exist"},
                      Broken{"no_entry", "does not export penstock_plugin_entry"},
                      Broken{"null_entry", "returned null"},
                      Broken{"missing_symbol", "undefined symbol: defined_nowhere"},
                      Broken{"other_abi", "ABI version 2, and this Penstock runs version 1"},
                      Broken{"cut_short", "cut short"},
                      Broken{"newer_description", "newer Penstock"},
                      Broken{"newer_host", "newer Penstock"}, Broken{"no_name", "gives no name"},
                      Broken{"no_version", "gives no version"},
                      Broken{"unknown_shape", "unknown shape 9"},
                      Broken{"no_handle", "no handle function"},
                      Broken{"no_handle_async", "no handle_async function"},
                      Broken{"create_fails", "could not start: no licence"},
                      Broken{"shared_fails_silently", "could not start: it gave no reason"}));

TEST(Loader, RefusesAFileThatIsNotALibrary) {
    EXPECT_THAT(refusal(pipeline_with("{}", TEST_PLUGINS "/cmake_install.cmake")),
                HasSubstr("cmake_install.cmake\" cannot be loaded"));
}

TEST(Loader, FindsABuiltInBesideTheProgram) {
    EXPECT_EQ(refusal(pipeline_with("{}", "jsonl")), "");
}

TEST(Loader, ListsTheBuiltInsWhenOneIsMisspelt) {
    EXPECT_THAT(refusal(pipeline_with("{}", "jsnol")),
                AllOf(HasSubstr("\"jsnol\" is not built in"), HasSubstr("jsonl")));
}

config::Pipeline frozen_pipeline() {
    return pipeline_with("{values: [7, 2.5, true, 2ms]}", TEST_PLUGINS "/libfrozen.so");
}

TEST(AbiVersion1, APluginBuiltAgainstItRuns) {
    const Sample first{{.key = "a", .value = "1", .headers = {{"h", "v"}}, .timestamp = 5}};
    const auto trial = run_trial(frozen_pipeline(), {}, std::vector{first, sample("b", "2")});

    EXPECT_THAT(summary(trial), ElementsAre("done 1", "reject 2 second try"));
    ASSERT_EQ(trial.fates[0].emitted.size(), 1);
    const core::Message& message = trial.fates[0].emitted[0];
    EXPECT_EQ(message.value, "p config.values 7 2.5 1 2000000");
    EXPECT_EQ(message.topic + *message.key + *message.headers.at(0).value, "tav");
    EXPECT_EQ(message.timestamp, 5);
}

TEST(AbiVersion1, ItsDescriptionAndHooksAreRead) {
    FakeControl control;
    Plugin plugin{frozen_pipeline(), {}, control};
    EXPECT_EQ(plugin.name(), "frozen");
    EXPECT_EQ(settled_by(plugin).concurrency, 3);
    EXPECT_EQ(settled_by(plugin).batch.limit.records, 500);
    EXPECT_EQ(plugin.on_lost(std::vector<core::TopicPartition>{{"a", 0}, {"b", 1}}), "b");
}

}  // namespace
}  // namespace penstock::plugin

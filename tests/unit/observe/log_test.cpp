#include <gmock/gmock.h>
#include <spdlog/spdlog.h>

#include "observe/logging.hpp"
#include "observe/stall_log.hpp"
#include "observe/text.hpp"
#include "unit/observe/moment.hpp"

namespace penstock::observe {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Printable, KeepsTextAndEscapesWhatIsNot) {
    EXPECT_EQ(printable("naïve 日本 🙂"), "naïve 日本 🙂");
    EXPECT_EQ(printable({"a\n\x1b[2J\0", 7}), R"(a\n\x1b[2J\x00)");
    EXPECT_EQ(printable("\xff\xc0\xaf\xed\xa0\x80\xe6\x97"), R"(\xff\xc0\xaf\xed\xa0\x80\xe6\x97)");
    EXPECT_EQ(printable("\u0085\u2028"), R"(\xc2\x85\xe2\x80\xa8)");
}

TEST(Printable, CutsBetweenCharacters) {
    EXPECT_EQ(printable("日本語", 7), "日本...");
    EXPECT_EQ(printable("日本語", 9), "日本語");
}

std::string logged(config::Log::Format format) {
    set_up_logging({.format = format});
    testing::internal::CaptureStderr();
    spdlog::debug("hidden");
    spdlog::default_logger()->clone("pay")->warn("said {}", "\"no\"\nforged");
    return testing::internal::GetCapturedStderr().substr(std::size("2000-01-01T00:00:00.000") - 1);
}

TEST(Logging, AMessageCannotForgeALine) {
    EXPECT_EQ(logged(config::Log::Format::Text), "Z warning [pay] said \"no\"\\nforged\n");
    EXPECT_THAT(
        logged(config::Log::Format::Json),
        EndsWith(R"(Z","level":"warning","pipeline":"pay","message":"said \"no\"\\nforged"})"
                 "\n"));
}

struct Stalls : testing::Test, Moment {
    StallLog log;

    /// What is logged in the next `span`.
    std::vector<std::string> during(core::Duration span, int partitions = 1) {
        std::vector<std::string> lines;
        for (const auto end = now + span; now < end; now += 1s) {
            for (const auto& line : log.review(diagnosis(partitions))) lines.push_back(line.text);
        }
        return lines;
    }
};

TEST_F(Stalls, AreToldWhenTheyStartSparinglyAfterAndWhenTheyEnd) {
    const auto healthy = partition;
    EXPECT_THAT(during(5s), IsEmpty());
    fail("no such account");
    EXPECT_THAT(during(30s), ElementsAre(HasSubstr("orders/3 is not advancing (failing_record)")));
    EXPECT_EQ(during(1h).size(), 7U);
    partition = healthy;
    EXPECT_THAT(during(5s), ElementsAre("advancing again: orders/3"));
}

TEST_F(Stalls, ABlinkIsNotTold) {
    partition.backlog = 1;
    EXPECT_THAT(during(1s), IsEmpty());
    partition.backlog = 0;
    EXPECT_THAT(during(5s), IsEmpty());
}

TEST_F(Stalls, AWorseCauseIsToldAtOnce) {
    run_for(29s);
    EXPECT_THAT(during(2s), ElementsAre(HasSubstr("slow_call")));
    run_for(31s);
    EXPECT_THAT(during(1s), ElementsAre(HasSubstr("hung_call")));
}

TEST_F(Stalls, AnOutageOfManyPartitionsTakesFewLines) {
    fail("down").unavailable = true;
    const auto lines = during(3s, 1000);
    ASSERT_EQ(lines.size(), 9U);
    EXPECT_THAT(lines.back(), EndsWith("orders/30 and 972 more"));
}

}  // namespace
}  // namespace penstock::observe

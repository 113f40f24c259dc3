#include <gmock/gmock.h>

#include <condition_variable>
#include <future>

#include "observe/control_protocol.hpp"
#include "observe/exposition.hpp"

namespace penstock::observe {
namespace {

using testing::HasSubstr;

TEST(HttpServer, TwoNeverShareAPort) {
    const auto handler = [](const Request&) { return Response{}; };
    const HttpServer first{"127.0.0.1", 0, handler};
    EXPECT_THAT([&] { HttpServer("127.0.0.1", first.port(), handler); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("already in use")));
}

TEST(HttpServer, NoClientOfABurstWaitsForAnother) {
    constexpr int clients = 16;
    std::mutex mutex;
    std::condition_variable changed;
    int arrived = 0;
    const auto meet = [&](const Request&) {
        std::unique_lock lock{mutex};
        ++arrived;
        changed.notify_all();
        const auto all_here = [&] { return arrived == clients; };
        return Response{changed.wait_for(lock, std::chrono::seconds{20}, all_here) ? 200 : 500};
    };
    const std::filesystem::path socket = testing::TempDir() + "burst-" + std::to_string(getpid());
    const HttpServer server{socket, meet};

    std::array<std::future<Response>, clients> answers;
    for (auto& each : answers)
        each = std::async(std::launch::async, ask, socket, Request{"POST", "/"});
    for (auto& each : answers) EXPECT_EQ(each.get().code, 200);
    std::filesystem::remove(socket);
}

TEST(ControlProtocol, CarriesACommandUnchanged) {
    const core::Command seek{core::Command::Kind::Seek,
                             "orders",
                             3,
                             {core::Position::Kind::Timestamp, 1'700'000'000'000},
                             true};
    const auto [command, pipeline] = decode(encode({seek, "pay"})).value();
    EXPECT_EQ(pipeline, "pay");
    EXPECT_EQ(std::tie(command.kind, command.topic, command.partition, command.position.kind,
                       command.position.value, command.preview),
              std::tie(seek.kind, seek.topic, seek.partition, seek.position.kind,
                       seek.position.value, seek.preview));
}

TEST(ControlProtocol, RefusesASkipThatNamesNoRecord) {
    EXPECT_FALSE(decode(encode({{core::Command::Kind::Skip, "orders"}})));
    EXPECT_FALSE(decode({"POST", command_path}));
}

TEST(Exposition, JoinsThePluginMetricsOfSeveralPipelines) {
    using prometheus::MetricType;
    Exposition out;
    for (const auto& [pipeline, type] : {std::pair{"a", MetricType::Counter},
                                         {"b", MetricType::Counter},
                                         {"c", MetricType::Gauge}}) {
        out.begin(pipeline);
        out.adopt({"charges_total", "Charges.", type, {{.counter = {2}}}});
    }
    EXPECT_EQ(std::move(out).text(),
              "# HELP charges_total Charges.\n# TYPE charges_total counter\n"
              "charges_total{pipeline=\"a\"} 2\ncharges_total{pipeline=\"b\"} 2\n");
}

}  // namespace
}  // namespace penstock::observe

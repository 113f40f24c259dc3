#include <spdlog/fmt/fmt.h>

#include <array>
#include <atomic>
#include <penstock/plugin.hpp>
#include <thread>

#include "cli/serve.hpp"
#include "kafka/mock_cluster.hpp"

namespace penstock::cli {
namespace {

using std::chrono::milliseconds;

constexpr int partition_count = 4;
constexpr int customers = 400;
constexpr int orders = 10'000;
constexpr int slow_order = 1'500;

constexpr std::string_view configuration = R"(
kafka: {{brokers: "{}"}}
pipelines:
  payments:
    group: payments
    topics: [orders]
    handler: {{plugin: charge}}
    concurrency: 64
    window: {{records: 1000}}
    commit: {{interval: 200ms}}
http: {{listen: off}}
log: {{level: warn}}
)";

/// What the handler has done, for the check at the end.
struct Accounts {
    /// By customer. Order N belongs to customer N % customers.
    std::array<std::atomic<int>, customers> charged{};
    std::atomic<int> out_of_turn = 0;
    std::atomic<int> failures = 0;
} accounts;

/// Takes 20 ms for an order, fails one in 41 at first, and takes 2 s over one.
class Charge {
public:
    static Outcome handle(const Record& record, Context& /*context*/) {
        const int order = std::stoi(std::string{record.value()});
        std::this_thread::sleep_for(milliseconds{order == slow_order ? 2000 : 20});
        if (order % 41 == 0 && record.attempt() == 1) {
            ++accounts.failures;
            return retry("the card network timed out");
        }
        if (accounts.charged.at(order % customers)++ != order / customers) ++accounts.out_of_turn;
        return done();
    }
};

/// Returns how many offsets are committed.
std::int64_t draw(const core::Snapshot& snapshot) {
    constexpr std::size_t width = 20;
    const std::size_t filled = width * snapshot.window.records / snapshot.window_limit.records;
    std::string line =
        fmt::format("[{:#<{}}{:.<{}}] {:4}  {:5}  {:8} ", "", filled, "", width - filled,
                    snapshot.window.records, snapshot.calls_running, snapshot.totals.calls_done);
    std::int64_t committed = 0;
    std::string note;
    for (const auto& partition : snapshot.partitions) {
        line += fmt::format(" {:5}", partition.committed.value_or(0));
        committed += partition.committed.value_or(0);
        if (partition.blocker && partition.blocker->stage == core::Stage::Running &&
            snapshot.taken_at - partition.blocker->since > milliseconds{300}) {
            note = fmt::format("  {}@{} is slow: its commit waits, the work goes on",
                               partition.id.name(), partition.blocker->offset);
        }
    }
    if (!snapshot.partitions.empty()) fmt::print("{}{}\n", line, note);
    std::fflush(stdout);
    return committed;
}

/// Draws the pipeline a few times a second, and stops it when everything is committed.
void watch(const std::stop_token& stop, std::span<observe::Observed* const> pipelines) {
    fmt::print("{:27}  {:>5}  {:>8}   committed offsets\n", "window (records)", "calls",
               "finished");
    for (; !stop.stop_requested(); std::this_thread::sleep_for(milliseconds{300})) {
        const auto snapshot = pipelines.front()->snapshots().front();
        if (snapshot && draw(*snapshot) == orders) return pipelines.front()->stop();
    }
}

Exit check(runtime::Ending ending) {
    int charged = 0;
    for (const auto& count : accounts.charged) charged += count;
    const bool right =
        ending == runtime::Ending::Clean && charged == orders && accounts.out_of_turn == 0;
    fmt::print(
        "\n{}: {} of {} orders charged, {} repeated or out of order, {} failed calls retried.\n",
        right ? "OK" : "FAILED", charged, orders, accounts.out_of_turn.load(),
        accounts.failures.load());
    return right ? Exit::Clean : Exit::Failure;
}

}  // namespace

Exit demo() {
    kafka::MockCluster cluster{"orders", partition_count};
    for (int order = 0; order < orders; ++order) {
        cluster.produce(fmt::format("customer-{}", order % customers), std::to_string(order));
    }
    cluster.flush();
    fmt::print(
        "{} orders from {} customers wait in {} partitions of an embedded cluster. Each takes\n"
        "20 ms to charge and some fail at first, so a loop for each partition would need {} s.\n"
        "Penstock makes 64 calls at once, and keeps each customer's orders in order.\n\n",
        orders, customers, partition_count, orders / partition_count / 50);

    static constexpr penstock_plugin charge = describe<Charge>("charge", "1.0.0");
    return serve(config::parse(fmt::format(configuration, cluster.address()), "demo", "."),
                 {.embedded = {&charge}}, watch, check);
}

}  // namespace penstock::cli

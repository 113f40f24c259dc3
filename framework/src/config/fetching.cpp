#include <absl/strings/str_cat.h>

#include <algorithm>

#include "config/client.hpp"
#include "core/prefetch_budget.hpp"

namespace penstock::config {
namespace {

constexpr std::int64_t javas_fetch_wait_ms = 500;
constexpr std::int64_t long_fetch_wait_ms = 100;
/// librdkafka refuses a `fetch.max.bytes` below the least `message.max.bytes`.
constexpr std::int64_t least_fetch_bytes = 1'000;

/// Sets the property to `bound`, unless the user gave less.
void cap(PropertySet& properties, const std::string& name, std::size_t bound, Report& report) {
    const auto limit = std::max<std::int64_t>(static_cast<std::int64_t>(bound), 1);
    properties.set_default(name, absl::StrCat(limit));
    auto& property = *properties.find(name);
    if (property.number() <= limit) return;
    report.notice(property.place,
                  absl::StrCat(property.name, " is lowered to ", limit, " to keep memory bounded; ",
                               "raise window.bytes for more. Larger records are still read"));
    property.value = absl::StrCat(limit);
}

/// A broker answers one fetch of a consumer at a time. So while a fetch for idle partitions
/// waits, a busy partition whose queue has just drained cannot be fetched.
void settle_fetch_wait(PropertySet& properties, Report& report) {
    const auto* wait = properties.find("fetch.wait.max.ms");
    if (!wait || wait->number() <= long_fetch_wait_ms) return;
    const auto* least = properties.find("fetch.min.bytes");
    if (wait->number() == javas_fetch_wait_ms && (!least || least->number() == 1)) {
        report.notice(wait->place,
                      absl::StrCat(wait->name, "=500 is ignored: it is Java's default, and with ",
                                   "fetch.min.bytes=1 it would only delay busy partitions"));
        properties.take("fetch.wait.max.ms");
    } else {
        report.notice(wait->place,
                      absl::StrCat(wait->name, " also lets idle partitions delay a busy one on ",
                                   "the same broker by that long; remove it for most throughput"));
    }
}

}  // namespace

void settle_fetching(Pipeline& pipeline, PropertySet& properties, Report& report) {
    const auto& window = pipeline.options.window;
    const auto budget = core::prefetch_budget(
        {window.records / pipeline.consumers, window.bytes / pipeline.consumers});
    cap(properties, "queued.min.messages", budget.queued.records, report);
    cap(properties, "queued.max.messages.kbytes", budget.queued.bytes >> 10, report);
    cap(properties, "max.partition.fetch.bytes", budget.partition_fetch_bytes, report);
    cap(properties, "fetch.max.bytes", budget.fetch_bytes, report);
    auto& most = *properties.find("fetch.max.bytes");
    most.value = absl::StrCat(std::max(most.number(), least_fetch_bytes));
    if (properties.find("fetch.min.bytes")) {
        cap(properties, "fetch.min.bytes", most.number(), report);
    }
    settle_fetch_wait(properties, report);

    if (const auto* records = properties.find("max.poll.records")) {
        report.attempt(records->place, records->name, [&] {
            pipeline.max_poll_records = parse_count(records->value, 1, 2'147'483'647);
        });
    }
}

}  // namespace penstock::config

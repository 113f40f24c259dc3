#include "runtime/consumer_log.hpp"

#include <absl/strings/str_cat.h>

#include "core/partition.hpp"
#include "runtime/doorbell.hpp"

namespace penstock::runtime {
namespace {

std::string story(core::Incident incident, const core::Record& record,
                  const core::Options& options) {
    const core::History& history = *record.history;
    const auto name = absl::StrCat(record.home->id.name(), "@", record.position);
    // A handler's reason may quote the payload, so the log gets only its start.
    const auto reason = std::string_view{history.reason}.substr(0, 200);
    switch (incident) {
        case core::Incident::WillRetry:
            return absl::StrCat(name, " failed on attempt ", history.failures,
                                " and will be tried again: ", reason);
        case core::Incident::Held:
            return absl::StrCat(name, " failed on attempt ", history.failures,
                                " and is held, since ",
                                options.dead_letter ? "dead letters are suspended"
                                                    : "there is no dead-letter topic",
                                "; it is tried again every ",
                                core::seconds(options.retry.max_backoff), "s: ", reason);
        case core::Incident::DeadLettered:
            return absl::StrCat(name, " was dead-lettered to ", options.dead_letter->topic,
                                " after ", history.failures, " attempt(s): ", reason);
        case core::Incident::DeadLetterRefused:
            return absl::StrCat(name,
                                " is held, since its dead letter was refused and must be sent "
                                "again: ",
                                history.letter_error);
        default:
            return absl::StrCat(name, " was skipped by an operator, and no copy was kept");
    }
}

std::string story(core::Incident incident, const core::Options& options) {
    switch (incident) {
        case core::Incident::OutageBegan:
            return "several keys say that a dependency is unavailable: slowing to probes until one "
                   "succeeds";
        case core::Incident::OutageEnded:
            return "the outage is over: back to full speed";
        case core::Incident::DeadLettersSuspended:
            return absl::StrCat(
                options.dead_letter->max_consecutive,
                " consecutive dead letters (max_consecutive): further failed records "
                "are held until one succeeds, or `penstock retry`");
        default:
            return "the handler completed a call twice: only the first completion counts";
    }
}

}  // namespace

std::string describe(std::span<const core::TopicPartition> partitions) {
    const auto follows = [](const auto& a, const auto& b) {
        return a.topic == b.topic && a.partition + 1 == b.partition;
    };
    std::string text;
    for (std::size_t first = 0, last = 0; first < partitions.size(); first = ++last) {
        while (last + 1 < partitions.size() && follows(partitions[last], partitions[last + 1]))
            ++last;
        const auto& [topic, partition] = partitions[first];
        const bool same_topic = first > 0 && partitions[first - 1].topic == topic;
        absl::StrAppend(&text, same_topic ? "," : (first > 0 ? " " : "") + topic + "/", partition);
        if (last > first) absl::StrAppend(&text, "-", partitions[last].partition);
    }
    return text;
}

void ConsumerLog::report(core::Incident incident, const core::Record* record) {
    const auto note =
        record != nullptr && record->condemned && incident != core::Incident::DeadLetterRefused
            ? std::optional<std::string>{""}
            : admit(incidents_[incident], 10);
    if (!note) return;
    const bool routine =
        incident == core::Incident::WillRetry || incident == core::Incident::OutageEnded;
    logger_->log(routine ? spdlog::level::info : spdlog::level::warn, "{}{}",
                 record != nullptr ? story(incident, *record, options_) : story(incident, options_),
                 *note);
}

void ConsumerLog::report(const core::CommitAnswer& answer) {
    if (answer.kind == core::CommitAnswer::Kind::Accepted) return;
    if (const auto note = admit(complaints_[answer.error], 1)) {
        const bool too_large = answer.kind == core::CommitAnswer::Kind::MetadataTooLarge;
        logger_->warn("a commit failed and will be sent again{}: {}{}",
                      too_large ? " with fewer finished ranges" : "", answer.error, *note);
    }
}

void ConsumerLog::report(const kafka::Complaint& complaint) {
    if (complaint.fatal) return give_up(complaint.text);
    complain(std::to_string(complaint.kind), complaint.text);
}

void ConsumerLog::complain(const std::string& subject, std::string_view text) {
    client_error_ = text;
    complained_at_ = now();
    if (const auto note = admit(complaints_[subject], 1)) logger_->warn("{}{}", text, *note);
}

void ConsumerLog::give_up(std::string_view reason) {
    if (given_up()) return;
    fatal_error_ = reason;
    logger_->error("cannot go on: {}", reason);
}

void ConsumerLog::describe(core::Snapshot& snapshot) {
    const auto age = snapshot.taken_at - complained_at_;
    const auto fetched = snapshot.totals.fetched_bytes;
    const bool fetching = std::exchange(fetched_bytes_, fetched) != fetched;
    if (age > (fetching ? std::chrono::seconds{3} : std::chrono::seconds{30}))
        client_error_.clear();
    snapshot.client_error = client_error_;
    snapshot.fatal_error = fatal_error_;
}

std::optional<std::string> ConsumerLog::admit(Allowance& allowance, std::size_t lines) {
    if (const auto time = now(); allowance.period_end <= time) {
        allowance.period_end = time + std::chrono::seconds{15};
        allowance.used = 0;
    }
    if (allowance.used == lines) {
        ++allowance.held_back;
        return std::nullopt;
    }
    ++allowance.used;
    const auto held_back = std::exchange(allowance.held_back, 0);
    return held_back == 0 ? "" : absl::StrCat(" (and ", held_back, " more like this)");
}

}  // namespace penstock::runtime

#pragma once

#include <spdlog/logger.h>

#include <map>
#include <memory>
#include <span>
#include <string>

#include "core/port.hpp"
#include "kafka/client.hpp"

namespace penstock::runtime {

/// As people write them: `orders/0-3,7 refunds/1`. They must be sorted.
std::string describe(std::span<const core::TopicPartition> partitions);

/// What one consumer tells its operator. Trouble that can repeat a thousand times a second is
/// logged at first and then counted, and no line holds a key or a value. Owned by the polling
/// thread.
class ConsumerLog {
public:
    ConsumerLog(std::shared_ptr<spdlog::logger> logger, const core::Options& options)
        : logger_{std::move(logger)}, options_{options} {}

    /// Safe on any thread.
    spdlog::logger& operator*() const { return *logger_; }
    spdlog::logger* operator->() const { return logger_.get(); }

    void report(core::Incident incident, const core::Record* record);
    void report(const core::CommitAnswer& answer);
    void report(const kafka::Complaint& complaint);
    /// For trouble with the cluster that the client does not report itself. `subject` tells it
    /// from other trouble.
    void complain(const std::string& subject, std::string_view text);
    /// The consumer cannot go on. Only the first reason is kept.
    void give_up(std::string_view reason);

    [[nodiscard]] bool given_up() const { return !fatal_error_.empty(); }
    /// `fetched_bytes` moving is how it knows that a complaint is out of date.
    void describe(core::Snapshot& snapshot);

private:
    /// Lets a few lines through in each period.
    struct Allowance {
        core::Time period_end;
        std::size_t used = 0;
        std::size_t held_back = 0;
    };

    /// What to add to the line, or nothing if it is to be left out.
    static std::optional<std::string> admit(Allowance& allowance, std::size_t lines);

    std::shared_ptr<spdlog::logger> logger_;
    const core::Options& options_;
    std::map<core::Incident, Allowance> incidents_;
    std::map<std::string, Allowance> complaints_;
    std::string client_error_;
    core::Time complained_at_;
    std::uint64_t fetched_bytes_ = 0;
    std::string fatal_error_;
};

}  // namespace penstock::runtime

#pragma once

#include <deque>
#include <optional>
#include <variant>

#include "core/call.hpp"
#include "core/record.hpp"
#include "kafka/client.hpp"

namespace penstock::kafka {

/// What became of a message: `Done` only if every replica in sync has it.
struct Delivery {
    core::Record* cause = nullptr;
    core::Result result;
};

/// The producer of dead letters and emitted records: idempotent, so that a key's messages stay in
/// order, and partitioning as Java's does. Owned by the polling thread.
class Producer {
public:
    using News = std::variant<Delivery, Complaint>;

    /// `listener` is woken when there is news.
    Producer(Properties properties, std::size_t queue_bytes, spdlog::logger& log,
             Listener& listener);
    /// Gives up on what has not been acknowledged.
    ~Producer();

    /// Answered by exactly one `Delivery`.
    void send(const core::Message& message, core::Record* cause);
    [[nodiscard]] std::optional<News> poll();

private:
    bool connect(core::Record* cause);
    void refuse(core::Record* cause, core::Result result);

    std::string bootstrap_;
    Properties properties_;
    spdlog::logger& log_;
    Listener& listener_;
    /// Made for the first message, which in most pipelines never comes.
    Client client_;
    std::optional<WatchedQueue> events_;
    std::deque<Delivery> deliveries_;
};

}  // namespace penstock::kafka

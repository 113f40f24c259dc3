#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/record.hpp"
#include "kafka/handles.hpp"

namespace penstock::kafka {

/// Why a partition cannot be read on from where it is.
struct FetchError {
    std::string text;
    /// The position is not in the log, and the client has stopped fetching the partition.
    bool out_of_range = false;
    /// Where the log was cut, if the broker said.
    std::optional<std::int64_t> truncated_at;
};

/// One partition's own prefetch queue. Leaving it unread stops the client fetching that partition
/// and no other, which is all there is to backpressure. Owned by the polling thread.
class PartitionQueue {
public:
    static constexpr std::size_t largest_read = 512;

    /// How a read ended.
    struct Outcome {
        std::size_t taken = 0;
        /// The end of the partition, if nothing followed it.
        std::optional<std::int64_t> end;
        /// Whatever followed it was discarded, since the client may have skipped records there.
        std::optional<FetchError> error;
    };

    /// Make it before the partition is assigned, or the first records can come out of order.
    /// `id` must outlive the records that are read.
    PartitionQueue(rd_kafka_t* client, const core::TopicPartition& id, Listener& listener);
    ~PartitionQueue() { discard(); }

    /// Lends up to `most` records to `take`, one at a time.
    template <typename Taker>
    Outcome read(std::size_t most, Taker take) {
        std::array<rd_kafka_message_t*, largest_read> messages;
        const auto count = rd_kafka_consume_batch_queue(queue_.get(), 0, messages.data(), most);
        Outcome outcome{.taken = static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
        for (std::size_t i = 0; i < outcome.taken; ++i) {
            // Another core fetched these, some time ago.
            if (i + 12 < outcome.taken) prefetch(*messages[i + 12]);
            incoming_.upcoming_key = key_of(*messages[std::min(i + 4, outcome.taken - 1)]);
            if (!outcome.error && describe(*messages[i], outcome)) take(incoming_);
        }
        // Apart, since each makes the processor wait for all that it has yet to write.
        for (std::size_t i = 0; i < outcome.taken; ++i) rd_kafka_message_destroy(messages[i]);
        return outcome;
    }

    [[nodiscard]] bool empty() const { return rd_kafka_queue_length(queue_.get()) == 0; }
    /// Entries that are never read would keep their fetch buffers alive.
    void discard();

private:
    static std::string_view key_of(const rd_kafka_message_t& message) {
        return {static_cast<const char*>(message.key), message.key_len};
    }

    static void prefetch(const rd_kafka_message_t& message) {
        const auto* value = static_cast<const char*>(message.payload);
        __builtin_prefetch(&message + 1);
        __builtin_prefetch(&message + 2);
        __builtin_prefetch(message.key);
        __builtin_prefetch(value + message.len / 2);
        __builtin_prefetch(value + message.len);
    }

    bool describe(const rd_kafka_message_t& message, Outcome& outcome);

    const core::TopicPartition& id_;
    WatchedQueue queue_;
    core::Incoming incoming_;
    std::vector<penstock_header> headers_;
};

}  // namespace penstock::kafka

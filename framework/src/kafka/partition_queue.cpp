#include "kafka/partition_queue.hpp"

#include <charconv>

#include "kafka/headers.hpp"

namespace penstock::kafka {
namespace {

penstock_bytes bytes(const void* data, std::size_t size) {
    return {static_cast<const char*>(data), data != nullptr ? size : 0};
}

/// The client gives the point of a truncation only in the text of its error.
std::optional<std::int64_t> truncation_point(std::string_view text) {
    constexpr std::string_view lead = "broker end offset is ";
    const auto at = text.find(lead);
    if (at == std::string_view::npos) return std::nullopt;
    std::int64_t offset = -1;
    std::from_chars(text.data() + at + lead.size(), text.data() + text.size(), offset);
    return offset >= 0 ? std::optional{offset} : std::nullopt;
}

}  // namespace

PartitionQueue::PartitionQueue(rd_kafka_t* client, const core::TopicPartition& id,
                               Listener& listener)
    : id_{id},
      queue_{rd_kafka_queue_get_partition(client, id.topic.c_str(), id.partition), listener} {
    rd_kafka_queue_forward(queue_.get(), nullptr);
}

void PartitionQueue::discard() {
    while (read(largest_read, [](const core::Incoming&) {}).taken > 0) {
    }
}

/// Fills `incoming_` and returns true if the message is a record; else notes it in the outcome.
bool PartitionQueue::describe(const rd_kafka_message_t& message, Outcome& outcome) {
    outcome.end.reset();
    if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        outcome.end = message.offset;
        return false;
    }
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) [[unlikely]] {
        const char* text = rd_kafka_message_errstr(&message);
        outcome.error = {text, message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET,
                         truncation_point(text)};
        return false;
    }

    if (const auto code = list_headers(message, headers_)) [[unlikely]] {
        outcome.error = {"the headers at offset " + std::to_string(message.offset) +
                         " cannot be read: " + rd_kafka_err2str(code)};
        return false;
    }
    // Member by member: building a whole struct and copying it stalls the processor.
    penstock_record& view = incoming_.view;
    view.key = bytes(message.key, message.key_len);
    view.value = bytes(message.payload, message.len);
    view.offset = incoming_.position = message.offset;
    view.topic = id_.topic.c_str();
    view.partition = id_.partition;
    view.headers = headers_.data();
    view.header_count = headers_.size();
    view.timestamp = rd_kafka_message_timestamp(&message, nullptr);
    incoming_.leader_epoch = rd_kafka_message_leader_epoch(&message);
    return true;
}

}  // namespace penstock::kafka

#pragma once

#include <librdkafka/rdkafka.h>

#include <memory>
#include <string_view>

#include "job.hpp"

namespace bench {

struct DestroyMessage {
    void operator()(rd_kafka_message_t* message) const { rd_kafka_message_destroy(message); }
};
using Message = std::unique_ptr<rd_kafka_message_t, DestroyMessage>;

/// Clients last as long as the process, which does one run. They take the job's `consumer.*` and
/// `producer.*` settings.
rd_kafka_t* make_consumer(const Job& job, rd_kafka_conf_t* conf = rd_kafka_conf_new());
void subscribe(rd_kafka_t* consumer, const Job& job);

inline std::string_view key_of(const rd_kafka_message_t& message) {
    return {static_cast<const char*>(message.key), message.key_len};
}

inline std::string_view value_of(const rd_kafka_message_t& message) {
    return {static_cast<const char*>(message.payload), message.len};
}

/// Null if nothing came in time.
Message poll(rd_kafka_t* consumer, int timeout_ms);

/// Produces to one topic, waits while its queue is full, and throws if a record is refused.
class Producer {
public:
    Producer(const Job& job, const std::string& topic);

    /// Takes `headers`, which may be null.
    void send(std::int32_t partition, std::string_view key, std::string_view value,
              rd_kafka_headers_t* headers = nullptr);
    void flush();

private:
    rd_kafka_resp_err_t failure_ = RD_KAFKA_RESP_ERR_NO_ERROR;
    rd_kafka_t* client_;
    rd_kafka_topic_t* topic_;
};

}  // namespace bench

#include "client.hpp"

#include <array>
#include <stdexcept>

namespace bench {
namespace {

void check(rd_kafka_resp_err_t error) {
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error{rd_kafka_err2str(error)};
}

rd_kafka_t* make_client(rd_kafka_type_t type, rd_kafka_conf_t* conf, const Job& job,
                        Properties properties) {
    std::array<char, 512> error{};
    properties["bootstrap.servers"] = job.text("brokers");
    for (const auto& [name, value] : properties) {
        if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), error.data(), error.size())) {
            throw std::runtime_error{error.data()};
        }
    }
    auto* client = rd_kafka_new(type, conf, error.data(), error.size());
    if (client == nullptr) throw std::runtime_error{error.data()};
    return client;
}

}  // namespace

rd_kafka_t* make_consumer(const Job& job, rd_kafka_conf_t* conf) {
    auto properties = job.under("consumer.");
    properties["group.id"] = job.text("group");
    properties["auto.offset.reset"] = "earliest";
    auto* consumer = make_client(RD_KAFKA_CONSUMER, conf, job, properties);
    check(rd_kafka_poll_set_consumer(consumer));
    return consumer;
}

void subscribe(rd_kafka_t* consumer, const Job& job) {
    auto* topics = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(topics, job.text("topic").c_str(), RD_KAFKA_PARTITION_UA);
    const auto error = rd_kafka_subscribe(consumer, topics);
    rd_kafka_topic_partition_list_destroy(topics);
    check(error);
}

Message poll(rd_kafka_t* consumer, int timeout_ms) {
    Message message{rd_kafka_consumer_poll(consumer, timeout_ms)};
    if (message) check(message->err);
    return message;
}

Producer::Producer(const Job& job, const std::string& topic) {
    auto* conf = rd_kafka_conf_new();
    rd_kafka_conf_set_opaque(conf, &failure_);
    rd_kafka_conf_set_dr_msg_cb(conf,
                                [](rd_kafka_t*, const rd_kafka_message_t* sent, void* failure) {
                                    *static_cast<rd_kafka_resp_err_t*>(failure) = sent->err;
                                });
    auto properties = job.under("producer.");
    properties["enable.idempotence"] = "true";
    properties["delivery.report.only.error"] = "true";
    client_ = make_client(RD_KAFKA_PRODUCER, conf, job, properties);
    topic_ = rd_kafka_topic_new(client_, topic.c_str(), nullptr);
}

void Producer::send(std::int32_t partition, std::string_view key, std::string_view value,
                    rd_kafka_headers_t* headers) {
    for (;;) {
        const auto error = rd_kafka_producev(
            client_, RD_KAFKA_V_RKT(topic_), RD_KAFKA_V_PARTITION(partition),
            RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_KEY(key.data(), key.size()),
            RD_KAFKA_V_VALUE(const_cast<char*>(value.data()), value.size()),
            RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_END);
        if (error != RD_KAFKA_RESP_ERR__QUEUE_FULL) return check(error);
        rd_kafka_poll(client_, 1);
        check(failure_);
    }
}

void Producer::flush() {
    check(rd_kafka_flush(client_, -1));
    check(failure_);
}

}  // namespace bench

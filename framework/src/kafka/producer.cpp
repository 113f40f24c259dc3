#include "kafka/producer.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <climits>

#include "config/settings.hpp"

namespace penstock::kafka {
namespace {

/// What a user's properties may override.
const Properties producer_defaults{
    // A failure is sent again anyway, and until it is reported nothing says why a record waits.
    {"message.timeout.ms", "30000"},
    {"topic.metadata.propagation.max.ms", "2000"},
    {"topic.metadata.refresh.interval.ms", "10000"},
    {"linger.ms", "2"},
    {"allow.auto.create.topics", "false"},
};

Properties complete(Properties properties, std::size_t queue_bytes) {
    properties.insert(producer_defaults.begin(), producer_defaults.end());
    properties["enable.idempotence"] = "true";
    properties["acks"] = "all";
    properties["partitioner"] = "murmur2_random";
    properties["queue.buffering.max.messages"] = "0";
    properties["queue.buffering.max.kbytes"] =
        std::to_string(std::min<std::size_t>(queue_bytes / 1024 + 1, INT_MAX));
    return properties;
}

core::Result result_for(rd_kafka_resp_err_t code, std::string_view topic) {
    // Only a fault of the message itself uses one of its record's attempts.
    const bool its_own =
        code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
        code == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE ||
        code == RD_KAFKA_RESP_ERR_INVALID_RECORD || code == RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP ||
        code == RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION || code == RD_KAFKA_RESP_ERR__INVALID_ARG;
    core::Result result{its_own ? core::Verdict::Retry : core::Verdict::Unavailable};
    result.details().reason =
        absl::StrCat("cannot produce to ", topic, ": ", rd_kafka_err2str(code));
    return result;
}

const char* data(const std::optional<std::string>& bytes) {
    return bytes ? bytes->data() : nullptr;
}
std::size_t size(const std::optional<std::string>& bytes) { return bytes ? bytes->size() : 0; }

}  // namespace

Producer::Producer(Properties properties, std::size_t queue_bytes, spdlog::logger& log,
                   Listener& listener)
    : bootstrap_{properties["bootstrap.servers"]},
      properties_{complete(std::move(properties), queue_bytes)},
      log_{log},
      listener_{listener} {}

Producer::~Producer() {
    if (!client_) return;
    rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    while (events_->poll()) {
    }
}

void Producer::send(const core::Message& message, core::Record* cause) {
    if (!client_ && !connect(cause)) return;
    Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers;
    if (!message.headers.empty()) headers.reset(rd_kafka_headers_new(message.headers.size()));
    for (const auto& [name, value] : message.headers) {
        rd_kafka_header_add(headers.get(), name.data(), static_cast<ssize_t>(name.size()),
                            data(value), static_cast<ssize_t>(size(value)));
    }
    const auto code =
        rd_kafka_producev(client_.get(), RD_KAFKA_VTYPE_TOPIC, message.topic.c_str(),      //
                          RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY,                    //
                          RD_KAFKA_VTYPE_KEY, data(message.key), size(message.key),        //
                          RD_KAFKA_VTYPE_VALUE, data(message.value), size(message.value),  //
                          RD_KAFKA_VTYPE_HEADERS, headers.get(),                           //
                          RD_KAFKA_VTYPE_TIMESTAMP, message.timestamp,                     //
                          RD_KAFKA_VTYPE_OPAQUE, cause, RD_KAFKA_VTYPE_END);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        std::ignore = headers.release();
        return;
    }
    refuse(cause, result_for(code, message.topic));
}

bool Producer::connect(core::Record* cause) try {
    Conf conf = make_conf(properties_, &log_);
    rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR);
    client_ = make_client(RD_KAFKA_PRODUCER, std::move(conf));
    events_.emplace(rd_kafka_queue_get_main(client_.get()), listener_);
    listener_.notify();
    return true;
} catch (const config::Error& error) {
    core::Result result{core::Verdict::Unavailable};
    result.details().reason = error.what();
    refuse(cause, std::move(result));
    return false;
}

void Producer::refuse(core::Record* cause, core::Result result) {
    deliveries_.push_back({cause, std::move(result)});
    listener_.notify();
}

std::optional<Producer::News> Producer::poll() {
    while (deliveries_.empty()) {
        const Event event = events_ ? events_->poll() : nullptr;
        if (!event) return std::nullopt;
        if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_ERROR)
            return explain(event, bootstrap_);
        while (const auto* message = rd_kafka_event_message_next(event.get())) {
            deliveries_.push_back(
                {static_cast<core::Record*>(message->_private),
                 message->err == RD_KAFKA_RESP_ERR_NO_ERROR
                     ? core::Result{core::Verdict::Done}
                     : result_for(message->err, rd_kafka_topic_name(message->rkt))});
        }
    }
    Delivery delivery = std::move(deliveries_.front());
    deliveries_.pop_front();
    return delivery;
}

}  // namespace penstock::kafka

#include <curl/curl.h>
#include <fmt/format.h>

#include <stdexcept>
#include <vector>

#include "client.hpp"
#include "commands.hpp"

namespace bench {
namespace {

/// One reusable request, with the headers that the `http` plugin sends.
class Request {
public:
    void prepare(const std::string& url, Message message) {
        message_ = std::move(message);
        const auto* topic = rd_kafka_topic_name(message_->rkt);
        curl_slist_free_all(headers_);
        headers_ = nullptr;
        for (const auto& header : {fmt::format("Kafka-Topic: {}", topic),
                                   fmt::format("Kafka-Partition: {}", message_->partition),
                                   fmt::format("Kafka-Offset: {}", message_->offset),
                                   fmt::format("Kafka-Key: {}", key_of(*message_)),
                                   fmt::format("Idempotency-Key: {}/{}@{}", topic,
                                               message_->partition, message_->offset)}) {
            headers_ = curl_slist_append(headers_, header.c_str());
        }
        curl_easy_setopt(easy_, CURLOPT_URL, url.c_str());
        curl_easy_setopt(easy_, CURLOPT_PROXY, "");
        curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(easy_, CURLOPT_PRIVATE, this);
        curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, headers_);
        curl_easy_setopt(easy_, CURLOPT_POSTFIELDS, message_->payload);
        curl_easy_setopt(easy_, CURLOPT_POSTFIELDSIZE, static_cast<long>(message_->len));
    }

    CURL* easy() const { return easy_; }

private:
    CURL* easy_ = curl_easy_init();
    curl_slist* headers_ = nullptr;
    Message message_;
};

void collect_answered(CURLM* multi, std::vector<Request*>& idle) {
    int left = 0;
    while (const auto* answer = curl_multi_info_read(multi, &left)) {
        if (answer->data.result != CURLE_OK) {
            throw std::runtime_error{curl_easy_strerror(answer->data.result)};
        }
        Request* request = nullptr;
        curl_easy_getinfo(answer->easy_handle, CURLINFO_PRIVATE, &request);
        curl_multi_remove_handle(multi, request->easy());
        idle.push_back(request);
    }
}

}  // namespace

void http_loop(const Job& job) {
    const auto& url = job.text("destination");
    std::vector<Request> requests(job.number("concurrency"));
    std::vector<Request*> idle;
    idle.reserve(requests.size());
    for (auto& request : requests) idle.push_back(&request);
    auto* multi = curl_multi_init();
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, static_cast<long>(requests.size()));
    auto* consumer = make_consumer(job);
    subscribe(consumer, job);

    for (int running = 0;;) {
        for (; !idle.empty(); idle.pop_back()) {
            auto message = poll(consumer, idle.size() == requests.size() ? 1000 : 0);
            if (!message) break;
            idle.back()->prepare(url, std::move(message));
            curl_multi_add_handle(multi, idle.back()->easy());
        }
        curl_multi_poll(multi, nullptr, 0, 10, nullptr);
        curl_multi_perform(multi, &running);
        collect_answered(multi, idle);
    }
}

}  // namespace bench

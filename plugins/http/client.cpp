#include "client.hpp"

#include <pthread.h>

#include <stdexcept>
#include <utility>

namespace http {
namespace {

/// How often calls are checked for their deadline, or the loss of their partition.
constexpr std::chrono::milliseconds sweep_interval{50};

}  // namespace

Client::Client(const Endpoint& endpoint) : endpoint_{endpoint} {
    // An option that libcurl refuses then stops the start, and not each record.
    idle_.push_back(&transfers_.emplace_back(endpoint_));
    thread_ = std::jthread{[this](const std::stop_token& stop) { run(stop); }};
}

void Client::post(penstock::Completion completion) {
    std::unique_lock lock{mutex_};
    posted_.push_back(std::move(completion));
    const bool first = posted_.size() == 1;
    lock.unlock();
    if (first) loop_.wake();
}

void Client::run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "http");
    const std::stop_callback on_stop{stop, [this] { loop_.wake(); }};
    Clock::time_point next_sweep;
    while (!stop.stop_requested()) {
        loop_.turn(active_.empty() ? Clock::time_point::max() : next_sweep);
        finish_ended();
        if (const auto now = Clock::now(); now >= next_sweep) {
            finish_cancelled();
            next_sweep = now + sweep_interval;
        }
        start_posted();
    }
    for (Transfer* transfer : std::exchange(active_, {})) {
        finish(*transfer, CURLE_ABORTED_BY_CALLBACK);
    }
}

void Client::start_posted() {
    if (const std::scoped_lock lock{mutex_}; !posted_.empty()) starting_.swap(posted_);
    for (penstock::Completion& completion : starting_) {
        try {
            start(completion);
        } catch (const penstock::Undecodable& fault) {
            --calls_;
            completion.finish(penstock::reject(fault.what()));
        } catch (const std::exception& error) {
            --calls_;
            completion.finish(penstock::unavailable(error.what()));
        }
    }
    starting_.clear();
}

void Client::start(penstock::Completion& completion) {
    if (idle_.empty()) idle_.push_back(&transfers_.emplace_back(endpoint_));
    Transfer& transfer = *idle_.back();
    transfer.prepare(completion);
    idle_.pop_back();
    active_.insert(&transfer);
    if (curl_multi_add_handle(loop_.multi(), transfer.handle()) != CURLM_OK) {
        finish(transfer, CURLE_FAILED_INIT);
    }
}

void Client::finish_ended() {
    int left = 0;
    while (const CURLMsg* message = curl_multi_info_read(loop_.multi(), &left)) {
        finish(Transfer::of(message->easy_handle), message->data.result);
    }
}

void Client::finish_cancelled() {
    std::vector<Transfer*> cancelled;
    for (Transfer* transfer : active_) {
        if (transfer->cancelled()) cancelled.push_back(transfer);
    }
    for (Transfer* transfer : cancelled) finish(*transfer, CURLE_OPERATION_TIMEDOUT);
}

void Client::finish(Transfer& transfer, CURLcode result) {
    curl_multi_remove_handle(loop_.multi(), transfer.handle());
    --calls_;
    transfer.finish(result);
    active_.erase(&transfer);
    idle_.push_back(&transfer);
}

}  // namespace http

#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>
#include <mutex>
#include <penstock/plugin.hpp>
#include <thread>
#include <vector>

#include "endpoint.hpp"
#include "event_loop.hpp"
#include "transfer.hpp"

namespace http {

/// One pipeline's calls, and the thread that makes them over one pool of connections.
///
/// Invariant: each transfer is either active, with a completion, or idle. `post` is safe on any
/// thread; all else belongs to the client's own.
class Client {
public:
    explicit Client(penstock::Setup& setup);

    void post(penstock::Completion completion);

private:
    void run(const std::stop_token& stop);
    void start_posted();
    void start(penstock::Completion& completion);
    void finish_ended();
    void finish_cancelled();
    void finish(Transfer& transfer, CURLcode result);

    /// First, since libcurl must be set up before any other use.
    CURLcode set_up_ = curl_global_init(CURL_GLOBAL_DEFAULT);
    Endpoint endpoint_;
    EventLoop loop_;
    std::deque<Transfer> transfers_;
    std::vector<Transfer*> idle_;
    absl::flat_hash_set<Transfer*> active_;
    std::vector<penstock::Completion> starting_;
    /// Guards `posted_`.
    std::mutex mutex_;
    std::vector<penstock::Completion> posted_;
    std::jthread thread_;
};

}  // namespace http

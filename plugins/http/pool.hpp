#pragma once

#include <deque>
#include <mutex>

#include "client.hpp"

namespace http {

/// One pipeline's clients: a few, since libcurl fills a core at some 40,000 calls a second.
///
/// Invariant: a call goes to the first client with the fewest, so together they never open more
/// connections than there have been calls in flight. Safe on any thread.
class Pool {
public:
    explicit Pool(penstock::Setup& setup);

    void post(penstock::Completion completion);

private:
    /// First, since libcurl must be set up before any other use.
    CURLcode set_up_ = curl_global_init(CURL_GLOBAL_DEFAULT);
    Endpoint endpoint_;
    std::mutex mutex_;
    std::deque<Client> clients_;
};

}  // namespace http

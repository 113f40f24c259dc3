#pragma once

#include <absl/container/flat_hash_set.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <penstock/plugin.hpp>
#include <thread>
#include <vector>

#include "endpoint.hpp"
#include "event_loop.hpp"
#include "transfer.hpp"

namespace http {

/// Some of a pipeline's calls, and the thread that makes them over one set of connections.
///
/// Invariant: each transfer is either active, with a completion, or idle. The public members
/// are safe on any thread; all else belongs to the client's own.
class Client {
public:
    explicit Client(const Endpoint& endpoint);

    /// Those that have been reserved and have not ended.
    [[nodiscard]] std::size_t calls() const { return calls_; }
    /// Counts a call that is about to be posted.
    void reserve() { ++calls_; }
    void post(penstock::Completion completion);

private:
    void run(const std::stop_token& stop);
    void start_posted();
    void start(penstock::Completion& completion);
    void finish_ended();
    void finish_cancelled();
    void finish(Transfer& transfer, CURLcode result);

    const Endpoint& endpoint_;
    std::atomic<std::size_t> calls_ = 0;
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

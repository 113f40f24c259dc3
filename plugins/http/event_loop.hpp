#pragma once

#include <chrono>

#include "handles.hpp"

namespace http {

using Clock = std::chrono::steady_clock;

/// Drives a multi handle from epoll, so that a turn costs what is ready and not what is in flight.
/// Owned by one thread, except for `wake`.
class EventLoop {
public:
    EventLoop();

    [[nodiscard]] CURLM* multi() const { return multi_.get(); }
    /// Waits for a socket, a timer, `wake` or `latest`, and lets libcurl do what is due.
    void turn(Clock::time_point latest);
    void wake() const;

private:
    struct Descriptor {
        explicit Descriptor(int opened);
        Descriptor(const Descriptor&) = delete;
        Descriptor& operator=(const Descriptor&) = delete;
        ~Descriptor();

        int number;
    };

    static int watch(CURL* easy, curl_socket_t socket, int what, void* self, void* known);
    static int set_timer(CURLM* multi, long milliseconds, void* self);
    void act(curl_socket_t socket, int events);

    Descriptor epoll_;
    Descriptor bell_;
    Clock::time_point timer_ = Clock::time_point::max();
    /// Last, since closing its connections calls `watch`.
    Multi multi_;
};

}  // namespace http

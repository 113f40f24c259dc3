#include "event_loop.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <span>
#include <system_error>

namespace http {

EventLoop::Descriptor::Descriptor(int opened) : number{opened} {
    if (number < 0) throw std::system_error{errno, std::generic_category(), "no event loop"};
}

EventLoop::Descriptor::~Descriptor() { close(number); }

EventLoop::EventLoop()
    : epoll_{epoll_create1(EPOLL_CLOEXEC)},
      bell_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)},
      multi_{allocated(curl_multi_init())} {
    // Edge-triggered, it reports each write and need never be read.
    epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.fd = bell_.number}};
    epoll_ctl(epoll_.number, EPOLL_CTL_ADD, bell_.number, &event);
    curl_multi_setopt(multi(), CURLMOPT_SOCKETFUNCTION, &watch);
    curl_multi_setopt(multi(), CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi(), CURLMOPT_TIMERFUNCTION, &set_timer);
    curl_multi_setopt(multi(), CURLMOPT_TIMERDATA, this);
    // By default a lull closes connections. The pipeline's concurrency already bounds them.
    curl_multi_setopt(multi(), CURLMOPT_MAXCONNECTS, long{INT_MAX});
}

void EventLoop::turn(Clock::time_point latest) {
    const auto wait =
        std::chrono::ceil<std::chrono::milliseconds>(std::min(latest, timer_) - Clock::now());
    std::array<epoll_event, 256> events;
    const int ready = epoll_wait(epoll_.number, events.data(), events.size(),
                                 static_cast<int>(std::clamp<long>(wait.count(), 0, INT_MAX)));
    for (const epoll_event& event : std::span{events}.first(std::max(ready, 0))) {
        if (event.data.fd == bell_.number) continue;
        act(event.data.fd, ((event.events & (EPOLLIN | EPOLLHUP)) != 0 ? CURL_CSELECT_IN : 0) |
                               ((event.events & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0) |
                               ((event.events & EPOLLERR) != 0 ? CURL_CSELECT_ERR : 0));
    }
    if (timer_ > Clock::now()) return;
    timer_ = Clock::time_point::max();
    act(CURL_SOCKET_TIMEOUT, 0);
}

void EventLoop::wake() const { eventfd_write(bell_.number, 1); }

void EventLoop::act(curl_socket_t socket, int events) {
    int running = 0;
    curl_multi_socket_action(multi(), socket, events, &running);
}

/// It reports no failure, which would end every transfer: an unwatched one meets its deadline.
int EventLoop::watch(CURL*, curl_socket_t socket, int what, void* self, void* known) {
    const auto& loop = *static_cast<EventLoop*>(self);
    epoll_event event{.data = {.fd = socket}};
    if ((what & CURL_POLL_IN) != 0) event.events |= EPOLLIN;
    if ((what & CURL_POLL_OUT) != 0) event.events |= EPOLLOUT;
    int operation = known != nullptr ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    if (what == CURL_POLL_REMOVE) operation = EPOLL_CTL_DEL;
    if (operation == EPOLL_CTL_ADD) curl_multi_assign(loop.multi(), socket, self);
    epoll_ctl(loop.epoll_.number, operation, socket, &event);
    return 0;
}

int EventLoop::set_timer(CURLM*, long milliseconds, void* self) {
    static_cast<EventLoop*>(self)->timer_ =
        milliseconds < 0 ? Clock::time_point::max()
                         : Clock::now() + std::chrono::milliseconds{milliseconds};
    return 0;
}

}  // namespace http

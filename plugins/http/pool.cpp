#include "pool.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace http {
namespace {

constexpr unsigned most_clients = 4;

/// Each call holds a socket, and the usual soft limit of 1,024 would leave none for Kafka.
void allow_many_sockets() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Pool::Pool(penstock::Setup& setup) : endpoint_{setup} {
    if (set_up_ != CURLE_OK) throw std::runtime_error{curl_easy_strerror(set_up_)};
    allow_many_sockets();
    const unsigned count = std::clamp(std::thread::hardware_concurrency(), 1U, most_clients);
    while (clients_.size() < count) clients_.emplace_back(endpoint_);
}

void Pool::post(penstock::Completion completion) {
    std::unique_lock lock{mutex_};
    Client& client = *std::ranges::min_element(clients_, {}, &Client::calls);
    client.reserve();
    lock.unlock();
    client.post(std::move(completion));
}

}  // namespace http

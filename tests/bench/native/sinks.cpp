// The far ends of the `jsonl` and `http` plugins. They share two cores with what they measure, so
// they parse nothing: they look for labels, which generated values hold exactly once.

#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "board.hpp"
#include "commands.hpp"

namespace bench {
namespace {

/// Finds the labels that follow `marker` in a stream, which may be cut anywhere.
class Scanner {
public:
    Scanner(std::string_view marker, std::size_t capacity) : marker_{marker}, buffer_(capacity) {}

    /// Reads once, and returns how many records that completed, or -1 at the end of the stream.
    int read(int file, Board& board) {
        const auto count = ::read(file, &buffer_[kept_], buffer_.size() - kept_);
        if (count <= 0) return -1;
        std::string_view rest{buffer_.data(), kept_ + count};
        const auto whole = marker_.size() + label_size;
        int found = 0;
        for (auto at = rest.find(marker_); at != rest.npos && at + whole <= rest.size(); ++found) {
            board.start();
            board.finish(read_label(&rest[at + marker_.size()]));
            rest.remove_prefix(at + whole);
            at = rest.find(marker_);
        }
        kept_ = std::min(rest.size(), whole - 1);
        std::memmove(buffer_.data(), rest.end() - kept_, kept_);
        return found;
    }

private:
    std::string_view marker_;
    std::vector<char> buffer_;
    std::size_t kept_ = 0;
};

void watch(int poller, int socket) {
    epoll_event event{.events = EPOLLIN, .data = {.fd = socket}};
    if (::epoll_ctl(poller, EPOLL_CTL_ADD, socket, &event) != 0) {
        throw std::system_error{errno, std::generic_category(), "epoll_ctl"};
    }
}

}  // namespace

void line_sink(const Job& job) {
    Board board{job};
    Scanner scanner{R"({\"n\":\")", 1 << 20};
    while (scanner.read(STDIN_FILENO, board) >= 0) {
    }
}

void http_sink(const Job& job) {
    constexpr std::string_view reply = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
    Board board{job};
    std::unordered_map<int, Scanner> connections;
    std::array<epoll_event, 256> events{};
    const int poller = ::epoll_create1(0);
    watch(poller, STDIN_FILENO);
    for (;;) {
        const int ready = ::epoll_wait(poller, events.data(), events.size(), -1);
        for (const auto& event : std::span(events.data(), std::max(ready, 0))) {
            const int socket = event.data.fd;
            if (socket == STDIN_FILENO) {
                watch(poller, ::accept(socket, nullptr, nullptr));
                continue;
            }
            auto& scanner = connections.try_emplace(socket, value_prefix, 4096).first->second;
            const int requests = scanner.read(socket, board);
            if (requests > 0) ::send(socket, reply.data(), reply.size(), MSG_NOSIGNAL);
            if (requests < 0) {
                connections.erase(socket);
                ::close(socket);
            }
        }
    }
}

}  // namespace bench

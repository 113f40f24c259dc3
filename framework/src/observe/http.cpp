#include "observe/http.hpp"

// Plain HTTP is all that is served, and the optional parts are slow to compile and to start.
#undef CPPHTTPLIB_OPENSSL_SUPPORT
#undef CPPHTTPLIB_ZSTD_SUPPORT
#undef CPPHTTPLIB_USE_NON_BLOCKING_GETADDRINFO
#define CPPHTTPLIB_LISTEN_BACKLOG 128
#include <absl/cleanup/cleanup.h>
#include <httplib.h>

#include <future>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>

namespace penstock::observe {
namespace {

/// A thread for each connection, up to a limit. The library's pool queues a burst of connections
/// for its one idle thread, so a few silent clients would keep a liveness probe waiting.
class ThreadEach final : public httplib::TaskQueue {
public:
    bool enqueue(std::function<void()> serve) override try {
        std::erase_if(serving_, [](const auto& each) {
            return each.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
        });
        if (serving_.size() == most_clients) return false;
        serving_.push_back(std::async(std::launch::async, std::move(serve)));
        return true;
    } catch (const std::system_error&) {
        return false;
    }

    void shutdown() override { serving_.clear(); }

private:
    static constexpr std::size_t most_clients = 128;

    std::vector<std::future<void>> serving_;
};

}  // namespace

class HttpServer::Listener final : public httplib::Server {
public:
    explicit Listener(HttpServer::Handler handler) {
        new_task_queue = [] { return new ThreadEach; };
        // The default is SO_REUSEPORT, under which two workers would share a port unawares.
        set_socket_options([](socket_t socket) {
            const int on = 1;
            setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
        });
        set_pre_routing_handler([handler = std::move(handler)](const auto& in, auto& out) {
            auto response = handler({in.method, in.path, {in.params.begin(), in.params.end()}});
            out.status = response.code;
            out.set_content(std::move(response.body), response.type);
            return HandlerResponse::Handled;
        });
    }

    ~Listener() override {
        stop();
        const std::scoped_lock lock{mutex_};
        closing_ = true;
        for (const auto socket : clients_) shutdown(socket, SHUT_RDWR);
    }

    /// Returns the port.
    int start(const std::string& host, int port) {
        errno = 0;
        if (port == 0) {
            port = bind_to_any_port(host);
        } else if (!bind_to_port(host, port)) {
            port = -1;
        }
        if (port < 0) {
            const bool from_bind =
                errno == EADDRINUSE || errno == EADDRNOTAVAIL || errno == EACCES || errno == EROFS;
            throw std::runtime_error{from_bind ? std::generic_category().message(errno)
                                               : "Not a usable address"};
        }
        thread_ = std::jthread{[this] { listen_after_bind(); }};
        wait_until_ready();
        return port;
    }

private:
    /// The library's own loop limits each read, not the whole request, and cannot be interrupted.
    bool process_and_close_socket(socket_t socket) override {
        const absl::Cleanup hang_up = [&] {
            const std::scoped_lock lock{mutex_};
            clients_.erase(socket);
            close(socket);
        };
        if (const std::scoped_lock lock{mutex_}; closing_ || !clients_.insert(socket).second) {
            return false;
        }
        constexpr time_t patience_seconds = 3;
        return httplib::detail::process_client_socket(
            socket, patience_seconds, 0, patience_seconds, 0, patience_seconds * 1000,
            std::chrono::steady_clock::now(), [this](httplib::Stream& stream) {
                bool closed = false;
                return process_request(stream, "", 0, "", 0, true, closed, nullptr);
            });
    }

    std::mutex mutex_;
    std::set<socket_t> clients_;
    bool closing_ = false;
    std::jthread thread_;
};

HttpServer::HttpServer(const std::string& host, std::uint16_t port, Handler handler)
    : listener_{std::make_unique<Listener>(std::move(handler))},
      port_{static_cast<std::uint16_t>(listener_->start(host, port))} {}

HttpServer::HttpServer(const std::filesystem::path& socket, Handler handler)
    : listener_{std::make_unique<Listener>(std::move(handler))} {
    listener_->set_address_family(AF_UNIX);
    // The port means nothing here, but 0 would ask which one was chosen.
    listener_->start(socket, 1);
}

HttpServer::~HttpServer() = default;

Response ask(const std::filesystem::path& socket, const Request& request) {
    httplib::ClientImpl client{socket, 1};
    client.set_address_family(AF_UNIX);
    client.set_connection_timeout(std::chrono::seconds{2});
    client.set_read_timeout(std::chrono::seconds{request.method == "GET" ? 5 : 30});

    httplib::Request out;
    out.method = request.method;
    out.path =
        httplib::append_query_params(request.path, {request.query.begin(), request.query.end()});
    auto in = client.send(out);
    if (!in) {
        throw std::runtime_error{"no answer from the worker at " + socket.string() + ": " +
                                 to_string(in.error())};
    }
    return {in->status, std::move(in->body), in->get_header_value("Content-Type")};
}

}  // namespace penstock::observe

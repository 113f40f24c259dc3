#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace penstock::observe {

struct Request {
    std::string method;
    std::string path;
    std::multimap<std::string, std::string> query;
};

struct Response {
    int code = 200;
    std::string body;
    std::string type = "text/plain; charset=utf-8";
};

/// Answers requests on a port or a Unix socket, one for each connection, on threads of its own.
///
/// A client has a few seconds to ask, and the destructor hangs up on those that remain, so none
/// can hold a thread or delay a stop. Both constructors throw `std::runtime_error`.
class HttpServer {
public:
    using Handler = std::function<Response(const Request&)>;

    /// Port 0 is any that is free.
    HttpServer(const std::string& host, std::uint16_t port, Handler handler);
    HttpServer(const std::filesystem::path& socket, Handler handler);
    ~HttpServer();

    [[nodiscard]] std::uint16_t port() const { return port_; }

private:
    class Listener;
    std::unique_ptr<Listener> listener_;
    std::uint16_t port_ = 0;
};

/// Sends one request to a Unix socket. Throws `std::runtime_error` if no answer comes.
Response ask(const std::filesystem::path& socket, const Request& request);

}  // namespace penstock::observe

// POSTs each record's value to a URL, with many calls in flight on one thread.

#include <penstock/plugin.hpp>
#include <utility>

#include "client.hpp"

namespace http {

class Handler {
public:
    using Shared = Client;

    explicit Handler(Client& client) : client_{client} {}

    void handle(const penstock::Record&, penstock::Completion completion) {
        client_.post(std::move(completion));
    }

private:
    Client& client_;
};

}  // namespace http

PENSTOCK_PLUGIN(http::Handler, "http", PENSTOCK_VERSION)

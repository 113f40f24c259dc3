// POSTs each record's value to a URL, with many calls in flight on a few threads.

#include <penstock/plugin.hpp>
#include <utility>

#include "pool.hpp"

namespace http {

class Handler {
public:
    using Shared = Pool;

    explicit Handler(Pool& pool) : pool_{pool} {}

    void handle(const penstock::Record&, penstock::Completion completion) {
        pool_.post(std::move(completion));
    }

private:
    Pool& pool_;
};

}  // namespace http

PENSTOCK_PLUGIN(http::Handler, "http", PENSTOCK_VERSION)

// Adds up each order's items, and passes the large orders on to another topic.

#include <simdjson.h>

#include <cstdint>
#include <penstock/plugin.hpp>
#include <string>

class LargeOrders {
public:
    explicit LargeOrders(penstock::Setup& setup)
        : least_cents_{setup.config().integer("least_cents")},
          topic_{setup.config().string("topic")} {}

    penstock::Outcome handle(const penstock::Record& order, penstock::Context& context) try {
        if (order.has_value() && total_cents(order) >= least_cents_) {
            context.emit({.topic = topic_, .key = order.key(), .value = order.value()});
        }
        return penstock::done();
    } catch (const simdjson::simdjson_error& error) {
        // Left alone, an exception is a retry; but bad JSON will never get better.
        return penstock::reject(error.what());
    }

private:
    std::int64_t total_cents(const penstock::Record& order) {
        // Penstock leaves readable bytes after each value, so simdjson needs no copy of it.
        static_assert(penstock::Record::padding >= simdjson::SIMDJSON_PADDING);
        simdjson::ondemand::document document =
            parser_.iterate(order.value(), order.value().size() + penstock::Record::padding);
        std::int64_t total = 0;
        for (auto item : document["items"]) {
            if (__builtin_add_overflow(total, item["cents"].get_int64().value(), &total)) {
                throw penstock::Undecodable{"the total is too large"};
            }
        }
        return total;
    }

    std::int64_t least_cents_;
    std::string topic_;
    /// Each worker has a handler of its own, so this is used again with no lock.
    simdjson::ondemand::parser parser_;
};

PENSTOCK_PLUGIN(LargeOrders, "large-orders", "1.0.0")

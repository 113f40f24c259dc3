#include <penstock/plugin.hpp>
#include <string>
#include <string_view>

// Each worker has its own instance, so there is nothing to lock.
class Handler {
public:
    explicit Handler(penstock::Setup& setup)
        : greeting_{setup.config().string("greeting")},
          greeted_{setup.counter("greeted", "Records that were greeted.")} {}

    // Records of one key come one at a time, in order. A record can come again after a crash, so
    // make its effect safe to repeat: `record.id()` is the same each time.
    penstock::Outcome handle(const penstock::Record& record, penstock::Context& context) {
        const std::string_view name = penstock::decode::string(record.value());
        if (name.empty()) return penstock::reject("the name is empty");

        // Your work goes here. Return retry(why) if this record may work later, and
        // unavailable(why) if what you depend on is down.
        context.log().info(greeting_, ", ", record.id());
        greeted_.add();
        return penstock::done();
    }

private:
    std::string greeting_;
    penstock::Counter greeted_;
};

PENSTOCK_PLUGIN(Handler, "@NAME@", "0.1.0")

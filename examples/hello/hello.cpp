// The smallest useful plugin: it greets the name in each record.

#include <penstock/plugin.hpp>
#include <string>

class Hello {
public:
    explicit Hello(penstock::Setup& setup)
        : greeting_{setup.config().string("greeting", "Hello")} {}

    penstock::Outcome handle(const penstock::Record& record, penstock::Context& context) {
        // A value that is null, or is not text, rejects the record.
        const auto name = penstock::decode::string(record.value());
        context.log().info(greeting_, ", ", name, "!");
        return penstock::done();
    }

private:
    std::string greeting_;
};

PENSTOCK_PLUGIN(Hello, "hello", "1.0.0")

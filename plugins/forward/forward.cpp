// Produces each record to another topic, with its key, value, headers and timestamp.

#include <algorithm>
#include <cctype>
#include <penstock/plugin.hpp>
#include <string>

namespace forward {
namespace {

std::string read_topic(const penstock::Config& config) {
    std::string name = config.string();
    const auto legal = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
    };
    if (name.empty() || name.size() > 249 || !std::ranges::all_of(name, legal)) {
        config.fail("must be a topic's name: up to 249 letters, digits, '.', '_' and '-'");
    }
    return name;
}

}  // namespace

class Handler {
public:
    explicit Handler(penstock::Setup& setup) : topic_{read_topic(setup.config().at("topic"))} {}

    penstock::Outcome handle(penstock::Batch& batch, penstock::Context&) {
        penstock::Message message{.topic = topic_};
        for (std::size_t i = 0; i < batch.size(); ++i) {
            const penstock::Record& record = batch[i];
            if (record.topic() == topic_) {
                return penstock::unavailable("forwarding " + topic_ + " to itself would never end");
            }
            message.key = record.key();
            message.value = record.value();
            message.headers.assign(record.headers().begin(), record.headers().end());
            message.timestamp = std::max<std::int64_t>(record.timestamp(), 0);
            batch.emit(i, message);
        }
        return penstock::done();
    }

private:
    std::string topic_;
};

}  // namespace forward

PENSTOCK_PLUGIN(forward::Handler, "forward", PENSTOCK_VERSION)

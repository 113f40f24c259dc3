#include "work.hpp"

#include <simdjson.h>

#include <map>
#include <thread>

namespace bench {

struct Work::Parser {
    std::int64_t sum(std::string_view value, Values values) {
        // simdjson reads past the end of its input.
        const std::size_t capacity = value.size() + simdjson::SIMDJSON_PADDING;
        if (values == Values::Bare) {
            padded.reserve(capacity);
            value = padded.assign(value);
        }
        simdjson::ondemand::document document = parser.iterate(value, capacity);
        std::int64_t total = 0;
        for (const auto* name : {"a", "b", "c"}) total += std::int64_t{document[name]};
        return total;
    }

    simdjson::ondemand::parser parser;
    std::string padded;
};

std::uint64_t compute(std::uint64_t seed, std::int64_t steps) {
    auto state = seed | 1;
    for (; steps > 0; --steps) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    return state;
}

Work::Work(const Job& job, Board& board, Values values)
    : board_{board},
      values_{values},
      kind_{std::map<std::string, Kind>{{"none", Kind::None},
                                        {"sleep", Kind::Sleep},
                                        {"compute", Kind::Compute},
                                        {"json", Kind::Json}}
                .at(job.text("work"))},
      amount_{job.number("amount")},
      failing_key_{job.number("failing_key")} {}

Work::Work(const Work& other)
    : board_{other.board_},
      values_{other.values_},
      kind_{other.kind_},
      amount_{other.amount_},
      failing_key_{other.failing_key_} {}

Work::~Work() = default;

void Work::perform(std::string_view value) {
    switch (kind_) {
        case Kind::None:
            break;
        case Kind::Sleep:
            sleep();
            break;
        case Kind::Compute:
            if (compute(label_of(value).key, amount_) == 0) board_.fault();
            break;
        case Kind::Json:
            if (!parser_) parser_ = std::make_unique<Parser>();
            if (parser_->sum(value, values_) != json_sum) board_.fault();
            break;
    }
}

void Work::sleep() {
    const auto start = std::chrono::steady_clock::now();
    std::this_thread::sleep_for(std::chrono::microseconds{amount_});
    board_.add_busy(std::chrono::steady_clock::now() - start);
}

}  // namespace bench

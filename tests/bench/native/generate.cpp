#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include "client.hpp"
#include "commands.hpp"
#include "work.hpp"

namespace bench {
namespace {

/// The key of each record in turn: uniform, or by Zipf's law with key 0 the hottest.
class Keys {
public:
    explicit Keys(const Job& job)
        : random_(job.number("seed")), count_{static_cast<std::uint32_t>(job.number("keys"))} {
        const double exponent = std::stod(job.text("zipf"));
        if (exponent == 0) return;
        zipf_.emplace(count_, 0.5, count_ + 0.5,
                      [=](double rank) { return std::pow(rank, -exponent); });
    }

    std::uint32_t next() { return zipf_ ? (*zipf_)(random_) : random_() % count_; }

private:
    std::mt19937_64 random_;
    std::uint32_t count_;
    std::optional<std::discrete_distribution<std::uint32_t>> zipf_;
};

/// Values of one size, each a JSON object that starts with its label.
class Values {
public:
    explicit Values(const Job& job)
        : random_(job.number("seed")),
          size_(job.number("value_bytes")),
          document_{job.text("content") == "document"},
          letters_(size_ + (4 << 20), 'x') {
        if (job.text("content") == "constant") return;
        std::ranges::generate(letters_, [&] { return static_cast<char>('a' + random_() % 26); });
    }

    std::string_view next(Label label) {
        value_ = value_prefix;
        for (const auto number : {label.key, label.sequence, label.total}) {
            const fmt::format_int digits{number};
            value_.append(8 - digits.size(), '0').append(digits.data(), digits.size());
        }
        if (document_) {
            add_fields();
        } else {
            value_.append(letters(size_ - value_.size() - 2)).append(R"("})");
        }
        return value_;
    }

    std::string_view letters(std::size_t count) {
        return std::string_view{letters_}.substr(random_() % (letters_.size() - count), count);
    }

private:
    /// The three fields to sum come first, after the items, and last.
    void add_fields() {
        const auto out = std::back_inserter(value_);
        const auto a = static_cast<std::int64_t>(random_() % (json_sum / 2));
        const auto b = static_cast<std::int64_t>(random_() % (json_sum / 2));
        fmt::format_to(out, R"(","a":{},"items":[)", a);
        while (value_.size() + 120 < size_) {
            const auto bits = random_();
            fmt::format_to(out, R"({{"sku":"{}","quantity":{},"price":{}.{:02},"gift":{}}},)",
                           letters(10), bits % 10, (bits >> 8) % 500, (bits >> 24) % 100,
                           bits >> 63 == 0);
        }
        if (value_.back() == ',') value_.pop_back();
        fmt::format_to(out, R"(],"b":{},"note":")", b);
        const auto end = fmt::format(R"(","c":{}}})", json_sum - a - b);
        value_.append(letters(size_ - value_.size() - end.size())).append(end);
    }

    std::mt19937_64 random_;
    std::size_t size_;
    bool document_;
    std::string letters_;
    std::string value_;
};

std::vector<std::uint32_t> totals_by_key(const Job& job) {
    std::vector<std::uint32_t> totals(job.number("keys"));
    Keys keys{job};
    for (auto left = job.number("records"); left > 0; --left) ++totals[keys.next()];
    return totals;
}

rd_kafka_headers_t* make_headers(std::int64_t count, Values& values) {
    auto* headers = count > 0 ? rd_kafka_headers_new(count) : nullptr;
    for (; count > 0; --count) {
        const auto name = fmt::format("header-{}", count);
        rd_kafka_header_add(headers, name.c_str(), -1, values.letters(16).data(), 16);
    }
    return headers;
}

}  // namespace

void generate(const Job& job) {
    const auto totals = totals_by_key(job);
    const auto records = job.number("records");
    const auto partitions = job.number("busy_partitions");
    const auto headers = job.number("headers");
    const auto rate = job.number("rate");
    std::vector<std::uint32_t> sent(totals.size());
    Keys keys{job};
    Values values{job};
    Producer producer{job, job.text("topic")};
    // A live producer has a board of its own, whose trace says when each record was sent.
    auto board = rate > 0 ? std::make_unique<Board>(job) : nullptr;

    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t index = 0; index < records; ++index) {
        const auto key = keys.next();
        const Label label{key, ++sent[key], totals[key]};
        const auto value = values.next(label);
        if (board) {
            const std::chrono::nanoseconds due{index * 1'000'000'000 / rate};
            std::this_thread::sleep_until(start + due);
            board->finish(label);
        }
        producer.send(static_cast<std::int32_t>(key % partitions),
                      value.substr(value_prefix.size(), 8), value, make_headers(headers, values));
    }
    producer.flush();
}

}  // namespace bench

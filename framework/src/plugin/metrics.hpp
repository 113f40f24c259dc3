#pragma once

#include <prometheus/metric_family.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// A plugin's counter or histogram. Threads count in separate stripes, on cache lines of their
/// own, and a scrape adds the stripes up. Safe on any thread.
struct penstock_metric {
public:
    /// A counter has no bounds.
    penstock_metric(std::string_view help, std::vector<double> bounds);

    void add(std::uint64_t amount);
    void observe(double value);

    [[nodiscard]] const std::vector<double>& bounds() const { return bounds_; }
    [[nodiscard]] prometheus::MetricFamily collect(const std::string& name) const;

private:
    struct alignas(64) Line {
        std::array<std::atomic<std::uint64_t>, 7> counts{};
        /// Used in a stripe's first line only.
        std::atomic<double> sum = 0;
    };

    [[nodiscard]] std::atomic<std::uint64_t>& count(std::size_t stripe, std::size_t bucket) const;
    [[nodiscard]] std::uint64_t total(std::size_t bucket) const;

    std::string help_;
    std::vector<double> bounds_;
    std::size_t lines_per_stripe_;
    mutable std::vector<Line> lines_;
};

namespace penstock::plugin {

/// The metrics that one pipeline's plugin has asked for. Safe on any thread.
class Metrics {
public:
    /// Both throw `std::invalid_argument`.
    penstock_metric& counter(std::string_view name, std::string_view help);
    penstock_metric& histogram(std::string_view name, std::string_view help,
                               std::span<const double> bounds);

    [[nodiscard]] std::vector<prometheus::MetricFamily> collect() const;

private:
    penstock_metric& find_or_add(const std::string& name, std::string_view help,
                                 const std::vector<double>& bounds);

    mutable std::mutex mutex_;
    std::map<std::string, penstock_metric> metrics_;
};

}  // namespace penstock::plugin

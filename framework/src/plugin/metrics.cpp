#include "plugin/metrics.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "core/histogram.hpp"

namespace {

constexpr std::size_t stripes = 128;
constexpr std::size_t counts_per_line = 7;
constexpr std::size_t most_metrics = 256;
constexpr std::size_t most_bounds = 64;

std::size_t own_stripe() {
    static std::atomic<std::size_t> threads = 0;
    thread_local const std::size_t stripe = threads++ % stripes;
    return stripe;
}

std::string full_name(std::string_view name) {
    const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
    if (name.empty() || !std::ranges::all_of(name, allowed)) {
        throw std::invalid_argument{
            fmt::format("the metric name {:?} may have only letters, digits and _", name)};
    }
    return fmt::format("penstock_plugin_{}", name);
}

}  // namespace

penstock_metric::penstock_metric(std::string_view help, std::vector<double> bounds)
    : help_{help},
      bounds_{std::move(bounds)},
      lines_per_stripe_{bounds_.size() / counts_per_line + 1},
      lines_(stripes * lines_per_stripe_) {}

std::atomic<std::uint64_t>& penstock_metric::count(std::size_t stripe, std::size_t bucket) const {
    Line& line = lines_[stripe * lines_per_stripe_ + bucket / counts_per_line];
    return line.counts[bucket % counts_per_line];
}

void penstock_metric::add(std::uint64_t amount) {
    count(own_stripe(), 0).fetch_add(amount, std::memory_order_relaxed);
}

void penstock_metric::observe(double value) {
    // One such value would spoil the sum for good.
    if (!std::isfinite(value)) return;
    const std::size_t stripe = own_stripe();
    const auto bucket = std::ranges::lower_bound(bounds_, value) - bounds_.begin();
    count(stripe, static_cast<std::size_t>(bucket)).fetch_add(1, std::memory_order_relaxed);
    lines_[stripe * lines_per_stripe_].sum.fetch_add(value, std::memory_order_relaxed);
}

std::uint64_t penstock_metric::total(std::size_t bucket) const {
    std::uint64_t sum = 0;
    for (std::size_t stripe = 0; stripe < stripes; ++stripe) {
        sum += count(stripe, bucket).load(std::memory_order_relaxed);
    }
    return sum;
}

prometheus::MetricFamily penstock_metric::collect(const std::string& name) const {
    prometheus::ClientMetric metric;
    if (bounds_.empty()) {
        metric.counter.value = static_cast<double>(total(0));
        return {name, help_, prometheus::MetricType::Counter, {metric}};
    }
    auto& histogram = metric.histogram;
    for (std::size_t bucket = 0; bucket <= bounds_.size(); ++bucket) {
        histogram.sample_count += total(bucket);
        const double bound =
            bucket < bounds_.size() ? bounds_[bucket] : std::numeric_limits<double>::infinity();
        histogram.bucket.push_back({histogram.sample_count, bound});
    }
    for (const Line& line : lines_) histogram.sample_sum += line.sum.load();
    return {name, help_, prometheus::MetricType::Histogram, {metric}};
}

namespace penstock::plugin {

penstock_metric& Metrics::counter(std::string_view name, std::string_view help) {
    return find_or_add(full_name(name) + (name.ends_with("_total") ? "" : "_total"), help, {});
}

penstock_metric& Metrics::histogram(std::string_view name, std::string_view help,
                                    std::span<const double> bounds) {
    if (bounds.empty()) bounds = core::Histogram::bounds;
    const bool finite = std::ranges::all_of(bounds, [](double x) { return std::isfinite(x); });
    const bool rising = std::ranges::adjacent_find(bounds, std::greater_equal{}) == bounds.end();
    if (!finite || !rising || bounds.size() > most_bounds) {
        throw std::invalid_argument{fmt::format(
            "the histogram {:?} needs at most {} finite, rising bounds", name, most_bounds)};
    }
    return find_or_add(full_name(name), help, {bounds.begin(), bounds.end()});
}

penstock_metric& Metrics::find_or_add(const std::string& name, std::string_view help,
                                      const std::vector<double>& bounds) {
    const std::scoped_lock lock{mutex_};
    if (metrics_.size() == most_metrics && !metrics_.contains(name)) {
        throw std::invalid_argument{fmt::format("a plugin may have {} metrics", most_metrics)};
    }
    if (help.empty()) help = "Reported by the plugin.";
    auto& metric = metrics_.try_emplace(name, help, bounds).first->second;
    if (metric.bounds() != bounds) {
        throw std::invalid_argument{
            fmt::format("the metric {} was already made with another type or other bounds", name)};
    }
    return metric;
}

std::vector<prometheus::MetricFamily> Metrics::collect() const {
    const std::scoped_lock lock{mutex_};
    std::vector<prometheus::MetricFamily> families;
    families.reserve(metrics_.size());
    for (const auto& [name, metric] : metrics_) families.push_back(metric.collect(name));
    return families;
}

}  // namespace penstock::plugin

#pragma once

#include <prometheus/metric_family.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/histogram.hpp"

namespace penstock::observe {

using Labels = std::vector<prometheus::ClientMetric::Label>;

/// Adds one pipeline's series to one metric.
class Series {
public:
    Series(prometheus::MetricFamily& family, const std::string& pipeline)
        : family_{family}, pipeline_{pipeline} {}

    template <typename Number>
    void add(Number value, Labels labels = {}) const {
        auto& series = start(std::move(labels));
        series.counter.value = series.gauge.value = static_cast<double>(value);
    }
    void add(const core::Histogram& histogram) const;
    /// Takes a series that a plugin made.
    void adopt(prometheus::ClientMetric series) const;

private:
    [[nodiscard]] prometheus::ClientMetric& start(Labels labels) const;

    prometheus::MetricFamily& family_;
    const std::string& pipeline_;
};

/// One scrape in the making. The format wants all series of a metric together, whichever pipeline
/// they come from.
class Exposition {
public:
    /// Names the pipeline that the series added from now on belong to.
    void begin(std::string pipeline) { pipeline_ = std::move(pipeline); }

    /// Each takes a name without the `penstock_` prefix.
    Series counter(std::string_view name, std::string_view help);
    Series gauge(std::string_view name, std::string_view help);
    Series histogram(std::string_view name, std::string_view help);

    /// Leaves out a plugin's metric whose name is taken by one of another type, since Prometheus
    /// would refuse the whole scrape.
    void adopt(prometheus::MetricFamily theirs);

    [[nodiscard]] std::string text() &&;

private:
    Series ours(std::string_view name, std::string_view help, prometheus::MetricType type);
    prometheus::MetricFamily& family(const std::string& name, std::string_view help,
                                     prometheus::MetricType type);

    std::map<std::string, prometheus::MetricFamily> families_;
    std::string pipeline_;
};

}  // namespace penstock::observe

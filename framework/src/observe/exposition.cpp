#include "observe/exposition.hpp"

#include <prometheus/text_serializer.h>

#include <limits>

namespace penstock::observe {

using prometheus::MetricType;

prometheus::ClientMetric& Series::start(Labels labels) const {
    adopt({.label = std::move(labels)});
    return family_.metric.back();
}

void Series::adopt(prometheus::ClientMetric series) const {
    std::erase_if(series.label, [](const auto& label) { return label.name == "pipeline"; });
    series.label.insert(series.label.begin(), {"pipeline", pipeline_});
    family_.metric.push_back(std::move(series));
}

void Series::add(const core::Histogram& histogram) const {
    auto& out = start({}).histogram;
    out.sample_sum = histogram.sum;
    constexpr auto& bounds = core::Histogram::bounds;
    for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
        out.sample_count += histogram.counts[i];
        const double bound =
            i < bounds.size() ? bounds[i] : std::numeric_limits<double>::infinity();
        out.bucket.push_back({out.sample_count, bound});
    }
}

Series Exposition::counter(std::string_view name, std::string_view help) {
    return ours(name, help, MetricType::Counter);
}

Series Exposition::gauge(std::string_view name, std::string_view help) {
    return ours(name, help, MetricType::Gauge);
}

Series Exposition::histogram(std::string_view name, std::string_view help) {
    return ours(name, help, MetricType::Histogram);
}

Series Exposition::ours(std::string_view name, std::string_view help, MetricType type) {
    return {family("penstock_" + std::string{name}, help, type), pipeline_};
}

prometheus::MetricFamily& Exposition::family(const std::string& name, std::string_view help,
                                             MetricType type) {
    return families_.try_emplace(name, name, std::string{help}, type).first->second;
}

void Exposition::adopt(prometheus::MetricFamily theirs) {
    auto& merged = family(theirs.name, theirs.help, theirs.type);
    if (merged.type != theirs.type) return;
    for (auto& series : theirs.metric) Series{merged, pipeline_}.adopt(std::move(series));
}

std::string Exposition::text() && {
    std::vector<prometheus::MetricFamily> all;
    all.reserve(families_.size());
    for (auto& [name, each] : families_) all.push_back(std::move(each));
    return prometheus::TextSerializer{}.Serialize(all);
}

}  // namespace penstock::observe

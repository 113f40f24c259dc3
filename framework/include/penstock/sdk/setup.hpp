#pragma once

#include <penstock/abi.h>

#include <penstock/sdk/config.hpp>
#include <penstock/sdk/control.hpp>
#include <penstock/sdk/log.hpp>
#include <penstock/sdk/metrics.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

namespace detail {
/// Thrown when the host has refused something, and already holds the reason.
struct Refused {};
}  // namespace detail

/// What a handler's constructor gets, and its `Shared` object's. Valid during the constructor
/// only; what it returns stays valid as long as the pipeline.
class Setup {
public:
    explicit Setup(const penstock_setup& raw) : raw_{raw} {}
    Setup(const Setup&) = delete;
    Setup& operator=(const Setup&) = delete;

    [[nodiscard]] Config config() const { return {raw_.host, raw_.config}; }
    [[nodiscard]] Log log() const { return {raw_.host, raw_.pipeline}; }
    [[nodiscard]] Control control() const { return {raw_.host, raw_.pipeline}; }
    [[nodiscard]] std::string_view pipeline() const { return raw_.pipeline_name; }

    /// True under `penstock validate`, where no record will come: create and change nothing.
    [[nodiscard]] bool validating() const { return raw_.validating != 0; }

    /// Makes a relative path start at the configuration file, as Penstock's own paths do.
    [[nodiscard]] std::string resolve(const std::string& path) const {
        return path.starts_with('/') ? path : std::string{raw_.directory} + '/' + path;
    }

    /// Served as `penstock_plugin_<name>_total`. Every instance that asks gets the same one.
    [[nodiscard]] Counter counter(std::string_view name, std::string_view help = {}) const {
        return {raw_.host,
                granted(raw_.host->counter(&raw_, detail::bytes(name), detail::bytes(help)))};
    }

    /// Served as `penstock_plugin_<name>`. The default bounds suit seconds, from 10 µs to a minute.
    [[nodiscard]] Histogram histogram(std::string_view name, std::string_view help = {},
                                      const std::vector<double>& bounds = {}) const {
        return {raw_.host,
                granted(raw_.host->histogram(&raw_, detail::bytes(name), detail::bytes(help),
                                             bounds.data(), bounds.size()))};
    }

    [[nodiscard]] const penstock_setup& raw() const { return raw_; }

private:
    static penstock_metric* granted(penstock_metric* metric) {
        if (metric == nullptr) throw detail::Refused{};
        return metric;
    }

    const penstock_setup& raw_;
};

}  // namespace penstock

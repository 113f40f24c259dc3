#pragma once

#include <penstock/abi.h>

#include <chrono>
#include <cstdint>

namespace penstock {

/// From `Setup::counter`. Cheap to copy, safe on any thread, and takes no lock.
class Counter {
public:
    Counter(const penstock_host* host, penstock_metric* metric) : host_{host}, metric_{metric} {}

    void add(std::uint64_t amount = 1) const { host_->add(metric_, amount); }

private:
    const penstock_host* host_;
    penstock_metric* metric_;
};

/// From `Setup::histogram`. Cheap to copy, safe on any thread, and takes no lock.
class Histogram {
public:
    Histogram(const penstock_host* host, penstock_metric* metric) : host_{host}, metric_{metric} {}

    void observe(double value) const { host_->observe(metric_, value); }
    /// In seconds, as Prometheus expects.
    void observe(std::chrono::duration<double> time) const { observe(time.count()); }

private:
    const penstock_host* host_;
    penstock_metric* metric_;
};

}  // namespace penstock

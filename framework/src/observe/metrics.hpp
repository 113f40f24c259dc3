#pragma once

#include <string>

#include "observe/report.hpp"

namespace penstock::observe {

/// Every metric, ours and the plugins', in Prometheus's text format.
std::string metrics_text(const Pipelines& pipelines);

}  // namespace penstock::observe

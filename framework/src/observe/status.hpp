#pragma once

#include <string>

#include "observe/report.hpp"

namespace penstock::observe {

/// The document behind `/status` and `penstock status`. All text in it is printable.
std::string status_json(const Pipelines& pipelines);

}  // namespace penstock::observe

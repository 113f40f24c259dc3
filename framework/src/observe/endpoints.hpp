#pragma once

#include "observe/http.hpp"
#include "observe/report.hpp"

namespace penstock::observe {

/// Answers `/metrics`, `/livez`, `/readyz` and `/status`. Nothing here changes state.
Response answer_read_only(const Pipelines& pipelines, const Request& request);

}  // namespace penstock::observe

#pragma once

#include <string>
#include <string_view>

#include "core/time.hpp"

namespace penstock::observe {

/// `text` as valid UTF-8 that stays on one line and cannot steer a terminal: anything else becomes
/// an escape such as `\n` or `\x1b`. A result longer than `limit` bytes is cut, and ends in `...`.
std::string printable(std::string_view text, std::size_t limit = std::string::npos);

/// As much of an error as status and the log show: a handler's may quote a whole record.
inline std::string excerpt(std::string_view error) { return printable(error, 240); }

/// As people say it: `250ms`, `12s`, `3m20s`, `2h5m`.
std::string spoken(core::Duration duration);

}  // namespace penstock::observe

#pragma once

#include <array>

#include "core/call.hpp"
#include "core/options.hpp"
#include "core/record.hpp"

namespace penstock::core {

/// The headers that a dead letter gains. Its writer and its reader rely on their order.
inline constexpr auto letter_headers = std::to_array<std::string_view>(
    {"penstock.topic", "penstock.partition", "penstock.offset", "penstock.timestamp",
     "penstock.group", "penstock.attempts", "penstock.error"});

/// The copy of a failed record that goes to the dead-letter topic: its key, value and headers,
/// and headers that say where it came from and why.
Message dead_letter(const Record& record, const Options& options);

}  // namespace penstock::core

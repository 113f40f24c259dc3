#pragma once

#include <exception>
#include <stdexcept>
#include <string>

#include "config/settings.hpp"

namespace penstock::embed {

/// What `penstock_last_error` returns on this thread.
std::string& last_error();

/// Returns what `work` does or, if it throws, `failure`, with the reason in `last_error`.
template <typename Value, typename Work>
Value guarded(Value failure, const Work& work) noexcept try {
    return work();
} catch (const std::exception& error) {
    last_error() = error.what();
    return failure;
}

/// Throws unless a caller's struct is as large as ours.
template <typename Struct>
void check_size(const Struct& given) {
    if (given.size == sizeof(Struct)) return;
    throw std::invalid_argument{"this program was built for another version of libpenstock"};
}

/// The log is the process's, so only the first configuration decides how it is written.
void start_logging(const config::Settings& settings);

}  // namespace penstock::embed

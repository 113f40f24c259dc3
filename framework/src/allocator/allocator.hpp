#pragma once

#include <atomic>
#include <cstddef>

namespace penstock::allocator {

/// While the process is smaller than this many bytes, freed memory is kept for reuse. Beyond it,
/// all that is free goes back to the system. Any thread may set it.
inline std::atomic<std::size_t> retention_limit = 96 << 20;

}  // namespace penstock::allocator

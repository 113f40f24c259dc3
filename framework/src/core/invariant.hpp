#pragma once

#include <cstdio>
#include <cstdlib>

namespace penstock::core {

/// Aborts, in release builds too: a restart repeats some records, while running on could lose them.
inline void invariant(bool holds, const char* statement) {
    if (holds) [[likely]] {
        return;
    }
    std::fprintf(stderr, "penstock: broken invariant: %s\n", statement);
    std::abort();
}

}  // namespace penstock::core

// Sends the whole process's allocations to mimalloc, whose packaged builds do not replace malloc by
// themselves. librdkafka allocates each record on one thread and we free it on another, which with
// glibc's allocator costs more than all of Penstock's own work.

#include "allocator.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <mimalloc.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>

namespace {

/// mimalloc asks for huge pages, and gives each thread memory of its own: 256 workers would make
/// the kernel clear and keep some 100 MiB that they never use.
[[gnu::constructor]] void refuse_huge_pages() { prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); }

/// It runs inside `malloc`, so must not allocate.
std::size_t resident_bytes() {
    std::array<char, 64> text{};
    const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    const auto length = read(file, text.data(), text.size() - 1);
    close(file);
    std::size_t pages = 0;
    if (const char* space = std::strchr(text.data(), ' ')) {
        std::from_chars(space + 1, text.data() + length, pages);
    }
    return pages * static_cast<std::size_t>(getpagesize());
}

/// mimalloc keeps freed memory for a second. A much shorter time costs a fifth of the throughput in
/// page faults, but librdkafka guesses high for the size of a decompressed batch, and a second of
/// such buffers can be a gigabyte. So large blocks are counted, and the process weighed now and
/// then.
[[gnu::noinline]] void count_large_block(std::size_t size) {
    constexpr std::size_t between_weighings = 4 << 20;
    static std::atomic<std::size_t> counted = 0;
    counted += size;
    if (counted < between_weighings) return;
    counted = 0;
    if (resident_bytes() > penstock::allocator::retention_limit) mi_collect(true);
}

std::size_t counting(std::size_t size) {
    if (size >= 64 << 10) [[unlikely]] {
        count_large_block(size);
    }
    return size;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
void* malloc(size_t size) noexcept { return mi_malloc(counting(size)); }
void* calloc(size_t count, size_t size) noexcept { return mi_calloc(count, size); }
void* realloc(void* block, size_t size) noexcept { return mi_realloc(block, counting(size)); }
void free(void* block) noexcept { mi_free(block); }
void* memalign(size_t alignment, size_t size) noexcept { return mi_memalign(alignment, size); }
void* aligned_alloc(size_t alignment, size_t size) noexcept { return mi_memalign(alignment, size); }
int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
    return mi_posix_memalign(block, alignment, size);
}
void* valloc(size_t size) noexcept { return mi_valloc(size); }
void* pvalloc(size_t size) noexcept { return mi_pvalloc(size); }
size_t malloc_usable_size(void* block) noexcept { return mi_usable_size(block); }
}
#pragma GCC visibility pop

// Sends the whole process's allocations to mimalloc, whose packaged builds do not replace malloc by
// themselves. librdkafka allocates each record on one thread and we free it on another, which with
// glibc's allocator costs more than all of Penstock's own work.

#include <malloc.h>
#include <mimalloc.h>
#include <sys/prctl.h>

#include <cstdlib>

[[gnu::constructor]] static void keep_memory_close_to_what_is_used() {
    // mimalloc asks for huge pages, and gives each thread memory of its own: 256 workers would make
    // the kernel clear and keep some 100 MiB that they never use.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    // By default it keeps freed memory for a second, and a second of fetches can be a gigabyte.
    mi_option_set_default(mi_option_purge_delay, 10);
}

#pragma GCC visibility push(default)
extern "C" {
void* malloc(size_t size) noexcept { return mi_malloc(size); }
void* calloc(size_t count, size_t size) noexcept { return mi_calloc(count, size); }
void* realloc(void* block, size_t size) noexcept { return mi_realloc(block, size); }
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

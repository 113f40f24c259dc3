// Sends the whole process's allocations, librdkafka's included, to mimalloc. Packaged builds of it
// do not replace malloc by themselves.

#include <malloc.h>
#include <mimalloc.h>

#include <cstdlib>

#pragma GCC visibility push(default)
extern "C" {
void* malloc(size_t size) noexcept { return mi_malloc(size); }
void* calloc(size_t count, size_t size) noexcept { return mi_calloc(count, size); }
void* realloc(void* block, size_t size) noexcept { return mi_realloc(block, size); }
void free(void* block) noexcept { mi_free(block); }
void* memalign(size_t alignment, size_t size) noexcept { return mi_memalign(alignment, size); }
void* aligned_alloc(size_t alignment, size_t size) noexcept { return memalign(alignment, size); }
int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
    return mi_posix_memalign(block, alignment, size);
}
}
#pragma GCC visibility pop

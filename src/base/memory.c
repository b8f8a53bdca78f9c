#include "base/memory.h"

void *kt_allocate(size_t count, size_t item_size, kt_error *error) {
    void *memory = calloc(count ? count : 1, item_size);
    if (!memory)
        kt_fail_memory(error);
    return memory;
}

/* A bump allocator whose memory is released all at once. A zero-initialized arena is empty. */
#ifndef KT_BASE_ARENA_H
#define KT_BASE_ARENA_H

#include "base/vector.h"

typedef struct kt_arena {
    KT_VECTOR(void *) blocks;
    char *free_start; /* The unused part of the last block. */
    size_t free_size;
} kt_arena;

/* Returns zeroed, 8-byte aligned memory for `count` items of `item_size` bytes. A `count` of 0 also
 * yields a valid pointer. Returns null if memory is exhausted. */
[[nodiscard]] void *kt_arena_allocate(kt_arena *arena, size_t count, size_t item_size);

/* Sets `pointer` to `count` zeroed items. Evaluates to false if memory is exhausted. */
#define KT_ARENA_ALLOCATE(arena, pointer, count)                                                   \
    (((pointer) = kt_arena_allocate(arena, count, sizeof *(pointer))) != nullptr)

/* Points `text` at a NUL-terminated copy of itself. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_arena_copy_text(kt_arena *arena, kt_text *text);

/* Releases all memory and leaves the arena empty and usable. */
void kt_arena_free(kt_arena *arena);

#endif

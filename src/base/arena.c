#include "base/arena.h"

#include "base/arithmetic.h"

static constexpr size_t MIN_BLOCK_SIZE = 16 << 10;
static constexpr size_t ALIGNMENT = 8;

static bool add_block(kt_arena *arena, size_t size) {
    if (!KT_VECTOR_RESERVE(arena->blocks, 1))
        return false;
    char *block = calloc(1, size);
    if (!block)
        return false;
    arena->blocks.items[arena->blocks.count++] = block;
    arena->free_start = block;
    arena->free_size = size;
    return true;
}

void *kt_arena_allocate(kt_arena *arena, size_t count, size_t item_size) {
    size_t size;
    if (ckd_mul(&size, count, item_size))
        return nullptr;
    size = kt_add_saturating(size, ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if ((size > arena->free_size || !arena->free_start) &&
        !add_block(arena, kt_max(size, MIN_BLOCK_SIZE)))
        return nullptr;
    void *memory = arena->free_start;
    arena->free_start += size;
    arena->free_size -= size;
    return memory;
}

bool kt_arena_copy_text(kt_arena *arena, kt_text *text) {
    char *copy = kt_arena_allocate(arena, text->size + 1, 1);
    if (!copy)
        return false;
    if (text->size)
        memcpy(copy, text->data, text->size);
    text->data = copy;
    return true;
}

void kt_arena_free(kt_arena *arena) {
    for (size_t i = 0; i < arena->blocks.count; i++)
        free(arena->blocks.items[i]);
    KT_VECTOR_FREE(arena->blocks);
    *arena = (kt_arena){};
}

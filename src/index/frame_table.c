#include "index/frame_table.h"

#include <sys/mman.h>

static constexpr size_t HUGE_PAGE_SIZE = 2 << 20;
/* A table of this many frames is moved to huge pages. */
static constexpr size_t MIN_HUGE_PAGE_FRAME_COUNT = 4096;

/* Saves a page fault per 64 frames, which is a tenth of the time to index them. If the allocation
 * fails, the table stays where it is. */
static void move_to_huge_pages([[maybe_unused]] kt_frame_table *table) {
#ifdef MADV_HUGEPAGE
    constexpr size_t size = 4 * HUGE_PAGE_SIZE;
    kt_frame *frames = aligned_alloc(HUGE_PAGE_SIZE, size);
    if (!frames)
        return;
    madvise(frames, size, MADV_HUGEPAGE);
    memcpy(frames, table->list.items, table->list.count * sizeof *frames);
    free(table->list.items);
    table->list.items = frames;
    table->list.capacity = size / sizeof *frames;
#endif
}

/* Adds the last frame to `index_by_number`. The map is created, with all frames, only when a frame
 * number fails to increase; until then, lookups use binary search. */
static bool index_last_frame(kt_frame_table *table) {
    size_t count = table->list.count;
    const kt_frame *frames = table->list.items;
    bool has_map = table->index_by_number.count;
    if (!has_map && (count < 2 || frames[count - 2].number < frames[count - 1].number))
        return true;
    for (size_t i = has_map ? count - 1 : 0; i < count; i++)
        if (!kt_hash_map_put(&table->index_by_number, frames[i].number, (uint32_t)i))
            return false;
    return true;
}

/* Returns the index in `cause_lists` of `count` `causes`, or KT_NONE if memory is exhausted. */
static uint32_t intern_causes(kt_frame_table *table, const uint32_t *causes, size_t count) {
    kt_text list = {(const char *)causes, count * sizeof *causes};
    uint64_t key = count ? causes[0] + 1ULL : 0;
    if (count > 1 || key >= KT_ARRAY_LENGTH(table->short_list_cache))
        return kt_string_table_intern(&table->cause_lists, list);
    uint32_t *index_plus_one = &table->short_list_cache[key];
    if (!*index_plus_one)
        *index_plus_one = kt_string_table_intern(&table->cause_lists, list) + 1;
    return *index_plus_one - 1;
}

bool kt_frame_table_add_frame(kt_frame_table *table, const kt_record *record) {
    if (table->list.count == MIN_HUGE_PAGE_FRAME_COUNT)
        move_to_huge_pages(table);
    uint32_t cause_list_index =
        intern_causes(table, record->begin.causes, record->begin.cause_count);
    if (cause_list_index == KT_NONE ||
        !KT_VECTOR_PUSH(table->list, (kt_frame){.begin_ticks = record->time_us,
                                                .end_ticks = record->time_us,
                                                .number = record->begin.frame,
                                                .cause_list_index = cause_list_index}))
        return false;
    return index_last_frame(table);
}

uint32_t kt_frame_table_find_frame_slow_path(const kt_frame_table *table, uint64_t number) {
    if (table->index_by_number.count)
        return kt_hash_map_get(&table->index_by_number, number);
    size_t index = KT_FIND_LOWER_BOUND(table->list.items, table->list.count, number, number);
    if (index == table->list.count || table->list.items[index].number != number)
        return KT_NONE;
    return (uint32_t)index;
}

const kt_burn *kt_frame_table_find_burn(const kt_frame_table *table, size_t frame_index) {
    if (!table->list.items[frame_index].frames_since_input)
        return nullptr;
    size_t started_count = KT_FIND_LOWER_BOUND(table->burns.items, table->burns.count,
                                               first_frame_index, frame_index + 1);
    if (!started_count)
        return nullptr;
    const kt_burn *burn = &table->burns.items[started_count - 1];
    return frame_index < burn->first_frame_index + burn->frame_count ? burn : nullptr;
}

void kt_frame_table_free(kt_frame_table *table) {
    KT_VECTOR_FREE(table->list);
    KT_VECTOR_FREE(table->burns);
    kt_string_table_free(&table->cause_lists);
    kt_hash_map_free(&table->index_by_number);
}

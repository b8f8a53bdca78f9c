#include "report/html/slice_filter.h"

#include "base/memory.h"
#include "layout/layout_types.h"
#include "layout/track_layout.h"

#include <assert.h>

/* Bucket B counts the durations of B significant bits. */
static constexpr size_t DURATION_BUCKET_COUNT = 65;

typedef struct slice_counts {
    const kt_recording *recording;
    uint64_t by_duration[DURATION_BUCKET_COUNT];
    kt_u64_vector by_frame;
    uint64_t total;
} slice_counts;

typedef struct ranked_frame {
    uint64_t stall_ticks;
    size_t frame_index;
} ranked_frame;

static uint32_t find_slice_frame(const kt_recording *recording, const kt_slice *slice) {
    return slice->frame_index != KT_NONE
               ? slice->frame_index
               : kt_recording_find_owner_frame(recording, slice->start_ticks);
}

static void count_instant(void *context, const kt_slice *slice) {
    slice_counts *counts = context;
    uint64_t ticks = slice->duration_ticks;
    uint32_t frame_index = find_slice_frame(counts->recording, slice);
    counts->total++;
    counts->by_duration[ticks ? 64 - __builtin_clzll(ticks) : 0]++;
    if (frame_index != KT_NONE)
        counts->by_frame.items[frame_index]++;
}

static uint64_t count_slice(void *context, const kt_slice *slice) {
    count_instant(context, slice);
    return 0;
}

static int compare_worst_first(const void *left_item, const void *right_item) {
    const ranked_frame *left = left_item, *right = right_item;
    int order = KT_COMPARE(right->stall_ticks, left->stall_ticks);
    return order ? order : KT_COMPARE(left->frame_index, right->frame_index);
}

/* Flags frames, worst first, and subtracts their slices from `*capacity`. Skips a frame that alone
 * exceeds it. */
[[nodiscard]] static bool select_frames(kt_slice_filter *filter, const kt_selection *selection,
                                        const kt_u64_vector *stall_ticks,
                                        const slice_counts *counts, uint64_t *capacity) {
    KT_VECTOR(ranked_frame) frames = {};
    if (!KT_VECTOR_EXTEND(filter->frame_flags, counts->by_frame.count) ||
        !KT_VECTOR_EXTEND(frames, stall_ticks->count))
        return false;
    size_t position = 0;
    for (size_t i = selection->first_frame_index; position < frames.count; i++) {
        if (kt_selection_has_frame(selection, i)) {
            frames.items[position] = (ranked_frame){stall_ticks->items[position], i};
            position++;
        }
    }
    KT_VECTOR_SORT(frames, compare_worst_first);
    uint64_t initial_capacity = *capacity;
    for (size_t i = 0; i < frames.count; i++) {
        size_t frame_index = frames.items[i].frame_index;
        assert(frame_index < counts->by_frame.count && frame_index < filter->frame_flags.count);
        uint64_t slice_count = counts->by_frame.items[frame_index];
        if (slice_count > initial_capacity)
            continue;
        if (slice_count > *capacity)
            break;
        *capacity -= slice_count;
        filter->frame_flags.items[frame_index] = true;
        filter->complete_frame_count++;
    }
    KT_VECTOR_FREE(frames);
    return true;
}

/* Returns the smallest power of 2 for which at most `capacity` slices are at least as long. */
static uint64_t find_min_ticks(const slice_counts *counts, uint64_t capacity) {
    size_t bucket = DURATION_BUCKET_COUNT - 1;
    for (; bucket && counts->by_duration[bucket] <= capacity; bucket--)
        capacity -= counts->by_duration[bucket];
    return bucket < 64 ? 1ULL << bucket : UINT64_MAX;
}

[[nodiscard]] static bool count_slices(slice_counts *counts, const kt_selection *selection,
                                       kt_error *error) {
    static const kt_layout_callbacks callbacks = {
        .open_slice = count_slice, .add_instant = count_instant, .skip_arguments = true};
    if (!KT_VECTOR_EXTEND(counts->by_frame, kt_recording_get_frame_count(selection->recording)))
        return kt_fail_memory(error);
    kt_track_layout layout;
    if (!kt_track_layout_build(&layout, selection, 0, &callbacks, counts, error))
        return false;
    kt_track_layout_free(&layout);
    return true;
}

bool kt_slice_filter_init(kt_slice_filter *filter, const kt_selection *selection,
                          const kt_u64_vector *stall_ticks, uint64_t max_slice_count,
                          kt_error *error) {
    *filter = (kt_slice_filter){.recording = selection->recording};
    slice_counts counts = {.recording = selection->recording};
    /* At least a quarter is reserved for the long slices, which give the overview. */
    uint64_t reserved_count = max_slice_count / 4, capacity = max_slice_count - reserved_count;
    bool has_succeeded =
        count_slices(&counts, selection, error) &&
        kt_check_allocation(select_frames(filter, selection, stall_ticks, &counts, &capacity),
                            error);
    filter->total_slice_count = counts.total;
    filter->min_ticks = find_min_ticks(&counts, reserved_count + capacity);
    KT_VECTOR_FREE(counts.by_frame);
    if (!has_succeeded)
        kt_slice_filter_free(filter);
    return has_succeeded;
}

bool kt_slice_filter_accepts(const kt_slice_filter *filter, const kt_slice *slice) {
    if (slice->duration_ticks >= filter->min_ticks)
        return true;
    uint32_t frame_index = find_slice_frame(filter->recording, slice);
    return frame_index != KT_NONE && filter->frame_flags.items[frame_index];
}

void kt_slice_filter_free(kt_slice_filter *filter) {
    KT_VECTOR_FREE(filter->frame_flags);
}

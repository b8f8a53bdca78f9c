#include "timeline/placement_matcher.h"

#include "base/text.h"
#include "format/metadata.h"

bool kt_placement_matcher_add(kt_placement_matcher *matcher, const kt_point_vector *points,
                              uint64_t watermark_ticks) {
    size_t first_index =
        KT_FIND_LOWER_BOUND(points->items, points->count, time_ticks, matcher->watermark_ticks);
    size_t end_index =
        KT_FIND_LOWER_BOUND(points->items, points->count, time_ticks, watermark_ticks);
    if (!KT_VECTOR_RESERVE(matcher->placements, end_index - first_index))
        return false;
    for (size_t i = first_index; i < end_index; i++) {
        const kt_point *point = &points->items[i];
        matcher->placements.items[matcher->placements.count] =
            (kt_placement){point->time_ticks, point->name};
        matcher->placements.count += point->kind == KT_PLACEMENT;
    }
    matcher->watermark_ticks = watermark_ticks;
    return true;
}

/* Returns the index of the first placement from `time_ticks` on. That is usually `hint_index`. */
static size_t find_placement(const kt_placement_matcher *matcher, uint64_t time_ticks,
                             size_t hint_index) {
    const kt_placement *placements = matcher->placements.items;
    size_t count = matcher->placements.count;
    if (hint_index < count && placements[hint_index].time_ticks >= time_ticks &&
        (!hint_index || placements[hint_index - 1].time_ticks < time_ticks))
        return hint_index;
    return KT_FIND_LOWER_BOUND(placements, count, time_ticks, time_ticks);
}

static bool is_in_namespace(const kt_metadata *metadata, uint32_t component, uint32_t fill_name) {
    kt_text namespace =
        kt_text_remove_prefix(kt_metadata_get_name(metadata, fill_name), strlen("fill "));
    kt_text name = kt_metadata_get_name(metadata, component);
    return name.size > namespace.size && name.data[namespace.size] == '/' &&
           kt_text_starts_with(name, namespace);
}

/* A direct-mapped cache of the pairs that is_in_namespace has accepted. */
typedef struct namespace_cache {
    uint64_t keys[64]; /* The bitwise complement of a pair, so that 0 is no valid key. */
} namespace_cache;

static bool is_in_namespace_cached(namespace_cache *cache, const kt_metadata *metadata,
                                   uint32_t component, uint32_t fill_name) {
    uint64_t key = ~kt_pack_u32_pair(component, fill_name);
    uint64_t *cached_key = &cache->keys[component % KT_ARRAY_LENGTH(cache->keys)];
    if (*cached_key != key && is_in_namespace(metadata, component, fill_name))
        *cached_key = key;
    return *cached_key == key;
}

/* Stores the indexes of the fill spans among `count` `spans`, and returns their number. It has no
 * branch on the role, which is unpredictable. */
static size_t find_fill_spans(const kt_recording *recording, const kt_span *spans, size_t count,
                              uint32_t *restrict indexes) {
    size_t fill_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        indexes[fill_count] = i;
        fill_count += kt_recording_get_name_role(recording, spans[i].name) == KT_ROLE_FILL;
    }
    return fill_count;
}

typedef struct naming_state {
    const kt_placement_matcher *matcher;
    namespace_cache cache;
    size_t hint_index;
} naming_state;

/* Returns false if the placement of the fill `span` may not have been added yet. */
static bool name_span(naming_state *state, kt_span *span) {
    const kt_placement_matcher *matcher = state->matcher;
    const kt_recording *recording = matcher->recording;
    uint64_t end_ticks = kt_span_get_end_ticks(span);
    uint64_t latest_ticks =
        kt_add_saturating(end_ticks, KT_PLACEMENT_MAX_DELAY_US * recording->ticks_per_us);
    if (latest_ticks >= matcher->watermark_ticks && matcher->watermark_ticks != UINT64_MAX)
        return false;
    size_t index = find_placement(matcher, end_ticks, state->hint_index);
    if (index == matcher->placements.count)
        return true;
    const kt_placement *placement = &matcher->placements.items[index];
    if (placement->time_ticks <= latest_ticks &&
        is_in_namespace_cached(&state->cache, &recording->metadata, placement->component,
                               span->name))
        span->display_name = placement->component;
    state->hint_index = index + 1;
    return true;
}

uint64_t kt_placement_matcher_name_spans(const kt_placement_matcher *matcher, kt_span *spans,
                                         size_t span_count, uint64_t to_ticks) {
    constexpr size_t CHUNK_SPAN_COUNT = 256;
    naming_state state = {.matcher = matcher};
    size_t end_index = KT_FIND_LOWER_BOUND(spans, span_count, start_ticks, to_ticks);
    for (size_t first_index = 0; first_index < end_index; first_index += CHUNK_SPAN_COUNT) {
        kt_span *chunk = spans + first_index;
        uint32_t indexes[CHUNK_SPAN_COUNT] = {};
        size_t fill_count = find_fill_spans(
            matcher->recording, chunk, kt_min(end_index - first_index, CHUNK_SPAN_COUNT), indexes);
        for (size_t i = 0; i < fill_count; i++)
            if (!name_span(&state, &chunk[indexes[i]]))
                return chunk[indexes[i]].start_ticks;
    }
    return UINT64_MAX;
}

void kt_placement_matcher_trim(kt_placement_matcher *matcher, uint64_t time_ticks) {
    KT_VECTOR_COMPACT(matcher->placements, find_placement(matcher, time_ticks, 0));
}

void kt_placement_matcher_free(kt_placement_matcher *matcher) {
    KT_VECTOR_FREE(matcher->placements);
}

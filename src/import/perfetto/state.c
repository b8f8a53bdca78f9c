#include "import/perfetto/state.h"

#include "import/trace/tracks.h"

static constexpr size_t MAX_DENSE_IID_STEP = 16;
static constexpr uint32_t BOOT_CLOCK_ID = 6;
/* Bounds the search for a track's process, since parent links may form a cycle. */
static constexpr size_t MAX_ANCESTOR_COUNT = 32;

/* Returns the index of `key` in `map`, or KT_NONE on failure. A new key gets the next index. */
static uint32_t get_index(kt_perfetto_state *state, kt_hash_map *map, uint64_t key) {
    if (state->builder->has_failed)
        return KT_NONE;
    return kt_trace_builder_check_index(state->builder, kt_hash_map_get_or_assign_id(map, key));
}

uint32_t kt_perfetto_get_clock(kt_perfetto_state *state, uint32_t sequence_id, uint32_t clock_id) {
    bool is_scoped = kt_perfetto_is_sequence_clock(clock_id);
    uint64_t key =
        kt_pack_u32_pair(is_scoped ? sequence_id : 0, clock_id ? clock_id : BOOT_CLOCK_ID);
    uint32_t index = get_index(state, &state->clock_by_id, key);
    if (index == state->clocks.count &&
        !kt_trace_builder_check_allocation(
            state->builder, KT_VECTOR_PUSH(state->clocks, (kt_perfetto_clock){.unit_ns = 1})))
        return KT_NONE;
    return index;
}

uint32_t kt_perfetto_get_track(kt_perfetto_state *state, uint64_t uuid) {
    uint32_t index = get_index(state, &state->track_by_uuid, uuid);
    kt_perfetto_track track = {.source_track = KT_NONE, .process = KT_NONE, .unit_multiplier = 1};
    if (index == state->tracks.count &&
        !kt_trace_builder_check_allocation(state->builder, KT_VECTOR_PUSH(state->tracks, track)))
        return KT_NONE;
    return index;
}

bool kt_interned_names_put(kt_interned_names *names, uint64_t iid, uint32_t name) {
    if (iid <= names->dense.count + MAX_DENSE_IID_STEP) {
        if (!KT_VECTOR_EXTEND(names->dense, iid + 1))
            return false;
        names->dense.items[iid] = name;
        if (name)
            return true;
    }
    return kt_hash_map_put(&names->sparse, iid, name);
}

static void free_interned_names(kt_perfetto_sequence *sequence) {
    for (size_t i = 0; i < KT_INTERN_TABLE_COUNT; i++) {
        KT_VECTOR_FREE(sequence->interned[i].dense);
        kt_hash_map_free(&sequence->interned[i].sparse);
    }
}

void kt_perfetto_clear_sequence(kt_perfetto_state *state, kt_perfetto_sequence *sequence) {
    free_interned_names(sequence);
    sequence->generation++;
    sequence->has_lost_state = false;
    sequence->default_clock = kt_perfetto_get_clock(state, sequence->id, BOOT_CLOCK_ID);
    sequence->default_track = sequence->legacy_thread = KT_NONE;
    sequence->default_counter_count = 0;
}

kt_perfetto_sequence *kt_perfetto_add_sequence(kt_perfetto_state *state, uint32_t sequence_id) {
    if (get_index(state, &state->sequence_by_id, sequence_id) == KT_NONE ||
        !kt_trace_builder_check_allocation(
            state->builder,
            KT_VECTOR_PUSH(state->sequences, (kt_perfetto_sequence){.id = sequence_id})))
        return nullptr;
    kt_perfetto_sequence *sequence = &KT_VECTOR_LAST(state->sequences);
    kt_perfetto_clear_sequence(state, sequence);
    return state->builder->has_failed ? nullptr : sequence;
}

double kt_perfetto_update_counter(kt_perfetto_state *state, const kt_perfetto_sequence *sequence,
                                  uint32_t track, double value) {
    const kt_perfetto_track *descriptor = &state->tracks.items[track];
    value *= (double)descriptor->unit_multiplier;
    if (!descriptor->is_incremental)
        return value;
    uint64_t key = kt_pack_u32_pair(sequence->id, track);
    uint32_t index = kt_hash_map_get(&state->counter_by_track, key);
    if (KT_UNLIKELY(index >= state->counters.count)) {
        index = get_index(state, &state->counter_by_track, key);
        if (index == KT_NONE || !kt_trace_builder_check_allocation(
                                    state->builder, KT_VECTOR_EXTEND(state->counters, index + 1UL)))
            return 0;
    }
    kt_perfetto_counter *counter = &state->counters.items[index];
    if (counter->generation != sequence->generation)
        *counter = (kt_perfetto_counter){.generation = sequence->generation};
    return counter->total += value;
}

static uint32_t find_process(const kt_perfetto_state *state, const kt_perfetto_track *track) {
    for (size_t i = 0; i < MAX_ANCESTOR_COUNT && track->process == KT_NONE; i++) {
        uint32_t parent = kt_hash_map_get(&state->track_by_uuid, track->parent_uuid);
        if (parent >= state->tracks.count)
            break;
        track = &state->tracks.items[parent];
    }
    return track->process;
}

void kt_perfetto_resolve_tracks(kt_perfetto_state *state) {
    for (size_t i = 0; i < state->tracks.count; i++) {
        const kt_perfetto_track *track = &state->tracks.items[i];
        if (track->source_track == KT_NONE)
            continue;
        kt_source_track *source = &state->builder->tracks.list.items[track->source_track];
        if (source->is_thread)
            continue;
        source->name = track->name;
        source->process = find_process(state, track);
    }
}

void kt_perfetto_state_free(kt_perfetto_state *state) {
    for (size_t i = 0; i < state->sequences.count; i++)
        free_interned_names(&state->sequences.items[i]);
    KT_VECTOR_FREE(state->sequences);
    KT_VECTOR_FREE(state->clocks);
    KT_VECTOR_FREE(state->tracks);
    KT_VECTOR_FREE(state->counters);
    kt_hash_map_free(&state->sequence_by_id);
    kt_hash_map_free(&state->clock_by_id);
    kt_hash_map_free(&state->track_by_uuid);
    kt_hash_map_free(&state->counter_by_track);
    kt_hash_map_free(&state->joined_categories);
}

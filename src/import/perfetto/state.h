/* The state that a Perfetto trace builds up: sequences, clocks and track descriptors. */
#ifndef KT_IMPORT_PERFETTO_STATE_H
#define KT_IMPORT_PERFETTO_STATE_H

#include "import/importer.h"
#include "import/trace/builder.h"
#include "import/trace/known_names.h"

constexpr size_t KT_PERFETTO_MAX_EXTRA_COUNTERS = 8;

typedef enum kt_intern_table {
    KT_INTERNED_CATEGORY,
    KT_INTERNED_EVENT_NAME,
    KT_INTERNED_ARGUMENT_NAME,
    KT_INTERNED_ARGUMENT_VALUE,
    KT_INTERN_TABLE_COUNT
} kt_intern_table;

/* The builder's names by iid. Producers count iids from 1, so nearly all are in `dense`, which is
 * several times faster than the map once it has thousands of names. */
typedef struct kt_interned_names {
    kt_u32_vector dense; /* 0 for an iid that is undefined or in `sparse`. */
    kt_hash_map sparse;
} kt_interned_names;

typedef struct kt_perfetto_clock {
    uint64_t unit_ns;
    uint64_t offset_ns; /* Added, modulo 2^64, to get the time on the trace's primary clock. */
    uint64_t value;     /* The latest timestamp of an incremental clock. */
    bool is_incremental;
    bool is_synchronized; /* A snapshot has defined `offset_ns`. */
} kt_perfetto_clock;

typedef struct kt_perfetto_track {
    uint64_t parent_uuid;
    uint32_t name;
    uint32_t source_track; /* In the builder; KT_NONE until an event or a thread needs one. */
    uint32_t process;      /* KT_NONE unless it describes a process or a thread. */
    bool is_cpu_time, is_incremental;
    int64_t unit_multiplier;
} kt_perfetto_track;

typedef struct kt_perfetto_sequence {
    uint32_t id;
    bool has_lost_state;
    uint32_t generation; /* Changes whenever the state is cleared. */
    kt_interned_names interned[KT_INTERN_TABLE_COUNT];
    uint32_t default_clock;  /* An index into `clocks`. */
    uint32_t default_track;  /* An index into `tracks`, or KT_NONE. */
    uint32_t legacy_thread;  /* A source track, or KT_NONE. */
    uint64_t legacy_time_us; /* What legacy timestamp deltas are added to. */
    size_t default_counter_count;
    uint32_t default_counters[KT_PERFETTO_MAX_EXTRA_COUNTERS]; /* Indexes into `tracks`. */
} kt_perfetto_sequence;

/* The running total of an incremental counter on one sequence. */
typedef struct kt_perfetto_counter {
    uint32_t generation;
    double total;
} kt_perfetto_counter;

/* Zero-initialize all but the first two members. `builder` stores allocation failures. */
typedef struct kt_perfetto_state {
    kt_trace_builder *builder;
    uint32_t primary_clock; /* An index into `clocks`; KT_NONE until the first snapshot. */
    KT_VECTOR(kt_perfetto_sequence) sequences;
    KT_VECTOR(kt_perfetto_clock) clocks;
    KT_VECTOR(kt_perfetto_track) tracks;
    KT_VECTOR(kt_perfetto_counter) counters;
    kt_hash_map sequence_by_id, clock_by_id, track_by_uuid, counter_by_track;
    kt_hash_map joined_categories; /* By the names of the first categories and the next one. */
} kt_perfetto_state;

/* Whether each sequence has a separate clock with this id. */
static inline bool kt_perfetto_is_sequence_clock(uint32_t clock_id) {
    return clock_id >= 64 && clock_id < 128;
}

/* Each lookup adds the item on first use, and returns null or KT_NONE if the builder has failed. A
 * pointer is valid until the next lookup of its kind. */
uint32_t kt_perfetto_get_clock(kt_perfetto_state *state, uint32_t sequence_id, uint32_t clock_id);
uint32_t kt_perfetto_get_track(kt_perfetto_state *state, uint64_t uuid);

kt_perfetto_sequence *kt_perfetto_add_sequence(kt_perfetto_state *state, uint32_t sequence_id);

KT_INLINE kt_perfetto_sequence *kt_perfetto_get_sequence(kt_perfetto_state *state,
                                                         uint32_t sequence_id) {
    uint32_t index = kt_hash_map_get(&state->sequence_by_id, sequence_id);
    if (KT_LIKELY(index < state->sequences.count))
        return &state->sequences.items[index];
    return kt_perfetto_add_sequence(state, sequence_id);
}

/* Returns the value of the counter `track` after a sample `value` on `sequence`, in its unit. */
double kt_perfetto_update_counter(kt_perfetto_state *state, const kt_perfetto_sequence *sequence,
                                  uint32_t track, double value);

/* Discards the interned strings, defaults and counter totals of `sequence`. */
void kt_perfetto_clear_sequence(kt_perfetto_state *state, kt_perfetto_sequence *sequence);

/* Defines `iid` as the builder's `name`. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_interned_names_put(kt_interned_names *names, uint64_t iid, uint32_t name);

/* Returns the builder's name for `iid`, or the empty name if it is undefined. */
static inline uint32_t kt_perfetto_find_interned(const kt_perfetto_sequence *sequence,
                                                 kt_intern_table table, uint64_t iid) {
    const kt_interned_names *names = &sequence->interned[table];
    if (KT_LIKELY(iid < names->dense.count && names->dense.items[iid]))
        return names->dense.items[iid];
    uint32_t name = kt_hash_map_get(&names->sparse, iid);
    return name == KT_NONE ? KT_KNOWN_EMPTY : name;
}

/* Gives each async source track its name and process. Call it after the last packet. */
void kt_perfetto_resolve_tracks(kt_perfetto_state *state);

void kt_perfetto_state_free(kt_perfetto_state *state);

#endif

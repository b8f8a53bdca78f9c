/* The trace builder: what a timeline importer adds its names, tracks and events to.
 *
 * Events may be added in any order. The builder stores its first failure, after which lookups
 * return index 0 or KT_NONE and kt_trace_builder_add_event returns false.
 */
#ifndef KT_IMPORT_TRACE_BUILDER_H
#define KT_IMPORT_TRACE_BUILDER_H

#include "base/string_table.h"
#include "import/counters.h"
#include "import/importer.h"
#include "import/trace/event.h"
#include "import/trace/options.h"
#include "import/trace/sorter.h"
#include "import/trace/tracks.h"
#include "io/input_file.h"
#include "kuitrace/record.h"

/* The session of a kui export. The texts are name indexes. */
typedef struct kt_source_session {
    bool is_present;
    uint32_t kui, app, platform;
    kt_session numbers; /* Its texts are unused. */
} kt_source_session;

struct kt_trace_builder {
    const kt_trace_import_options *options;
    const char *input_name;
    uint64_t max_name_bytes;   /* For the names of the builder, and for those of the output. */
    bool is_kui_export;        /* Events are translated as kui_slices.h describes. */
    bool has_found_kui_export; /* The import stopped, to be repeated with `is_kui_export`. */
    kt_string_table names;
    kt_byte_vector is_frame_name;            /* By name index. */
    kt_hash_map series_names, series_counts; /* By name and source; by name. */
    kt_source_tracks tracks;
    /* The source track of the thread that wrote the next event, or KT_NONE. Set by an importer
     * whose async tracks do not identify that thread. */
    uint32_t writing_thread;
    bool has_labels;
    kt_source_session session;
    uint64_t kui_text_bytes; /* The text that is split or copied once per event. */
    kt_event_sorter *sorter;
    uint64_t event_count;
    uint64_t start_time_ns, end_time_ns; /* Encoded; valid if `event_count` is not 0. */
    kt_import_counters counters;
    bool has_failed;
    kt_error error;
};

/* `options` and `file` must outlive `builder`. On failure, sets `error` and frees it. */
[[nodiscard]] bool kt_trace_builder_init(kt_trace_builder *builder,
                                         const kt_trace_import_options *options,
                                         const kt_input_file *file, bool is_kui_export,
                                         kt_error *error);

void kt_trace_builder_free(kt_trace_builder *builder);

/* Returns false and sets `error` if the builder has failed. */
[[nodiscard]] bool kt_trace_builder_check(const kt_trace_builder *builder, kt_error *error);

/* Whether the importer must stop adding events: after a failure, or to restart as a kui export. */
static inline bool kt_trace_builder_has_stopped(const kt_trace_builder *builder) {
    return builder->has_failed || builder->has_found_kui_export;
}

/* Stores the failure that the input has more than `limit` of `unit`. */
void kt_trace_builder_fail_limit(kt_trace_builder *builder, uint64_t limit, const char *unit);

/* Stores an out-of-memory failure unless `is_allocated`. Returns `is_allocated`. */
bool kt_trace_builder_check_allocation(kt_trace_builder *builder, bool is_allocated);

/* Returns the name index of `text`, which must not point into the builder's names. */
uint32_t kt_trace_builder_intern(kt_trace_builder *builder, kt_text text);

/* Returns the index of the name `first`, then `separator`, then `second`. */
uint32_t kt_trace_builder_join_names(kt_trace_builder *builder, uint32_t first,
                                     const char *separator, kt_text second);

/* Returns the name of the gauge `name` that `source` identifies. The first source of a name keeps
 * it, and later ones get "<name> (2)" and so on, so that their samples do not merge. */
uint32_t kt_trace_builder_get_series_name(kt_trace_builder *builder, uint32_t name,
                                          uint64_t source);

/* The result is valid until the next name is interned. */
static inline kt_text kt_trace_builder_get_name(const kt_trace_builder *builder, uint32_t name) {
    return kt_string_table_get(&builder->names, name);
}

/* Checks `index`, the result of adding a track or a similar item to a table: KT_NONE is a failed
 * allocation. Returns `index`, or KT_NONE if the builder has failed. */
uint32_t kt_trace_builder_check_index(kt_trace_builder *builder, uint32_t index);

/* Each returns an index into `tracks`, or KT_NONE on failure. See tracks.h. */
uint32_t kt_trace_builder_get_process(kt_trace_builder *builder, uint64_t process_id);
uint32_t kt_trace_builder_get_thread(kt_trace_builder *builder, uint64_t process_id,
                                     uint64_t thread_id);
uint32_t kt_trace_builder_add_track(kt_trace_builder *builder);

/* Names the process `index`, unless `name` is empty or `index` is KT_NONE. A command line is
 * reduced to its program's base name and any --type option, as in "chromium --type=renderer". */
void kt_trace_builder_set_process_name(kt_trace_builder *builder, uint32_t index, kt_text name);

/* Returns the part of the argument path `path` after `key` and a dot, or null text if `path` does
 * not start with them. */
kt_text kt_match_argument_path(kt_text path, kt_text key);

/* Sets the label of `event` to `text`, which must not point into the builder's names. */
void kt_trace_builder_set_label(kt_trace_builder *builder, kt_trace_event *event, kt_text text);

/* Adds `event`, and may modify it. Returns false if the builder has failed. */
bool kt_trace_builder_add_event(kt_trace_builder *builder, kt_trace_event *event);

/* Sets the kind and the flags of `event` from the letter `phase` of the Trace Event format. If the
 * model has no such events, counts one as skipped and returns false. Not for 'C' and 'M'. */
bool kt_trace_builder_apply_phase(kt_trace_builder *builder, char phase, kt_trace_event *event);

/* Returns the key of an async event. `id_hash` identifies its scope and id, and `process` is
 * KT_NONE unless the id is local to a process. */
uint64_t kt_compute_async_key(uint32_t category, uint64_t id_hash, uint32_t process);

/* Returns the thread that wrote `event`, which must have KT_TRACE_DEFINES_FRAME. */
uint32_t kt_trace_builder_get_frame_thread(const kt_trace_builder *builder,
                                           const kt_trace_event *event);

#endif

/* The processes, threads and async tracks that a trace declares or uses. */
#ifndef KT_IMPORT_TRACE_TRACKS_H
#define KT_IMPORT_TRACE_TRACKS_H

#include "base/hash_map.h"
#include "base/vector.h"

/* A process or thread id is a number, or a name index combined with this bit. */
constexpr uint64_t KT_NAMED_ID_BIT = 1ULL << 63;

typedef struct kt_source_process {
    uint64_t id;
    uint32_t name;
} kt_source_process;

typedef struct kt_source_track {
    bool is_thread;
    uint64_t thread_id;
    uint32_t process; /* KT_NONE for a global async track. */
    uint32_t name;    /* An async track without one is named after each root span. */
    uint32_t alias;   /* The track on which its events are shown; usually its own index. */
    uint64_t event_count;
    uint64_t frame_event_count;
    /* The previous complete event in file order, and how many more times a parent followed its
     * child than preceded it. This decides the nesting of two spans with equal times. */
    uint64_t previous_start_ns, previous_end_ns;
    int64_t postorder_balance;
} kt_source_track;

/* Zero-initialize before use. */
typedef struct kt_source_tracks {
    KT_VECTOR(kt_source_process) processes;
    KT_VECTOR(kt_source_track) list;
    kt_hash_map process_by_id, index_by_thread_id;
    kt_hash_map track_by_thread; /* By process and the value in `index_by_thread_id`. */
} kt_source_tracks;

/* Each returns an index, adding the item on first use, or KT_NONE if memory is exhausted. */
uint32_t kt_source_tracks_get_process(kt_source_tracks *tracks, uint64_t process_id);
uint32_t kt_source_tracks_get_thread(kt_source_tracks *tracks, uint64_t process_id,
                                     uint64_t thread_id);

/* Adds an unnamed global async track. Returns its index, or KT_NONE if memory is exhausted. */
uint32_t kt_source_tracks_add(kt_source_tracks *tracks);

void kt_source_tracks_free(kt_source_tracks *tracks);

#endif

/* A stable external merge sort of events by time.
 *
 * Events are collected in runs of fixed length. A worker thread sorts each run and appends it to a
 * temporary file, in a variable-length encoding, while the importer fills the next. Reading merges
 * the runs, and holds a buffer only for those that overlap the current time.
 */
#ifndef KT_IMPORT_TRACE_SORTER_H
#define KT_IMPORT_TRACE_SORTER_H

#include "import/trace/event.h"

typedef struct kt_event_sorter kt_event_sorter;

/* `pool` may be null. Returns null and sets `error` on failure. */
[[nodiscard]] kt_event_sorter *kt_event_sorter_create(kt_thread_pool *pool, kt_error *error);

/* `sorter` may be null. */
void kt_event_sorter_free(kt_event_sorter *sorter);

/* Each of the following returns false and sets `error` if an allocation or file I/O fails. */

[[nodiscard]] bool kt_event_sorter_add(kt_event_sorter *sorter, const kt_trace_event *event,
                                       kt_error *error);

/* Ends the input. Call it once, before kt_event_sorter_read. */
[[nodiscard]] bool kt_event_sorter_finish(kt_event_sorter *sorter, kt_error *error);

/* Stores up to `capacity` next events in `events`, and their number in `count`: 0 at the end. */
[[nodiscard]] bool kt_event_sorter_read(kt_event_sorter *sorter, kt_trace_event *events,
                                        size_t capacity, size_t *count, kt_error *error);

#endif

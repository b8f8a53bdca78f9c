/* Runs a consumer of events on a worker thread, one batch behind the producer. */
#ifndef KT_IMPORT_TRACE_EVENT_PIPELINE_H
#define KT_IMPORT_TRACE_EVENT_PIPELINE_H

#include "base/thread_pool.h"
#include "import/trace/event.h"
#include "import/trace/event_queue.h"

/* Must not be moved while in use. */
typedef struct kt_event_pipeline {
    kt_event_consumer consume;
    void *context;
    kt_job_queue *jobs; /* At most one job exists at a time, so `consume` needs no locking. */
    size_t submitted_count;
    bool is_job_pending;
    KT_VECTOR(kt_trace_event) batches[2]; /* Job N consumes batch N % 2. */
} kt_event_pipeline;

/* Each of the following returns false and sets `error` if memory is exhausted or `consume` fails.
 */

/* `pool` may be null. On failure, `pipeline` owns nothing. */
[[nodiscard]] bool kt_event_pipeline_init(kt_event_pipeline *pipeline, kt_thread_pool *pool,
                                          kt_event_consumer consume, void *context,
                                          kt_error *error);

/* A kt_event_consumer whose `context` is the pipeline. */
[[nodiscard]] bool kt_event_pipeline_add(void *context, const kt_trace_event *events, size_t count,
                                         kt_error *error);

/* Blocks until every event has been consumed. */
[[nodiscard]] bool kt_event_pipeline_finish(kt_event_pipeline *pipeline, kt_error *error);

/* Waits for a running job. */
void kt_event_pipeline_free(kt_event_pipeline *pipeline);

#endif

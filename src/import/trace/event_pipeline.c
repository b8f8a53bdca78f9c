#include "import/trace/event_pipeline.h"

#include "base/config.h"
#include "base/error.h"

static constexpr size_t BATCH_LENGTH = KT_BLOCK_BYTES / 4;

static bool consume_batch(void *context, size_t job_index, kt_error *error) {
    const kt_event_pipeline *pipeline = context;
    return pipeline->consume(pipeline->context, pipeline->batches[job_index % 2].items,
                             pipeline->batches[job_index % 2].count, error);
}

bool kt_event_pipeline_init(kt_event_pipeline *pipeline, kt_thread_pool *pool,
                            kt_event_consumer consume, void *context, kt_error *error) {
    *pipeline = (kt_event_pipeline){.consume = consume, .context = context};
    pipeline->jobs = kt_job_queue_create(pool, 0, 0, consume_batch, pipeline, error);
    return pipeline->jobs != nullptr;
}

static bool wait_for_job(kt_event_pipeline *pipeline, kt_error *error) {
    if (!pipeline->is_job_pending)
        return true;
    pipeline->is_job_pending = false;
    return kt_job_queue_wait_next(pipeline->jobs, error);
}

static bool submit_batch(kt_event_pipeline *pipeline, kt_error *error) {
    if (!wait_for_job(pipeline, error))
        return false;
    pipeline->batches[++pipeline->submitted_count % 2].count = 0;
    pipeline->is_job_pending = true;
    kt_job_queue_submit(pipeline->jobs);
    return true;
}

bool kt_event_pipeline_add(void *context, const kt_trace_event *events, size_t count,
                           kt_error *error) {
    kt_event_pipeline *pipeline = context;
    size_t batch_index = pipeline->submitted_count % 2;
    if (!KT_VECTOR_APPEND_ARRAY(pipeline->batches[batch_index], events, count))
        return kt_fail_memory(error);
    if (pipeline->batches[batch_index].count < BATCH_LENGTH)
        return true;
    return submit_batch(pipeline, error);
}

bool kt_event_pipeline_finish(kt_event_pipeline *pipeline, kt_error *error) {
    if (pipeline->batches[pipeline->submitted_count % 2].count && !submit_batch(pipeline, error))
        return false;
    return wait_for_job(pipeline, error);
}

void kt_event_pipeline_free(kt_event_pipeline *pipeline) {
    kt_job_queue_free(pipeline->jobs);
    KT_VECTOR_FREE(pipeline->batches[0]);
    KT_VECTOR_FREE(pipeline->batches[1]);
}

/* A thread pool, and job queues whose results are consumed in index order.
 *
 * Workers run the jobs that follow the one the consumer is waiting for, and the consumer runs jobs
 * too while it waits. Results therefore do not depend on the thread count. A job may create its own
 * queue on the same pool; nesting starts no additional threads.
 *
 * Every `pool` parameter may be null: jobs then run on the consumer's thread, when they are waited
 * for. kt_thread_pool_create and kt_thread_pool_free are in kuitrace/base.h.
 */
#ifndef KT_BASE_THREAD_POOL_H
#define KT_BASE_THREAD_POOL_H

#include "kuitrace/base.h"

/* Runs the job `job_index`, on any thread. Returns false and sets `error` on failure. */
typedef bool (*kt_job_function)(void *context, size_t job_index, kt_error *error);

typedef struct kt_job_queue kt_job_queue;

/* The upper bound of kt_thread_pool_get_slot_count. */
static constexpr size_t KT_MAX_JOB_SLOTS = 64;

/* Returns the number of threads that can run jobs at once, including the caller's. */
size_t kt_thread_pool_get_thread_count(const kt_thread_pool *pool);

/* Returns the maximum number of jobs of one queue whose results exist at once: 1 for a single
 * thread. Job N may store its result in slot N % this value of an array that the consumer owns. */
size_t kt_thread_pool_get_slot_count(const kt_thread_pool *pool);

/* Runs the jobs [0, `job_count`) and waits for them. If any fails, starts no further job, returns
 * false, and sets `error` to the error of the failed job with the lowest index. */
[[nodiscard]] bool kt_thread_pool_run(kt_thread_pool *pool, size_t job_count,
                                      kt_job_function function, void *context, kt_error *error);

/* Creates a queue of the jobs [`first_index`, `end_index`), which may start immediately. Returns
 * null and sets `error` if memory is exhausted. */
[[nodiscard]] kt_job_queue *kt_job_queue_create(kt_thread_pool *pool, size_t first_index,
                                                size_t end_index, kt_job_function function,
                                                void *context, kt_error *error);

/* Appends one job to `queue`, for a consumer that also produces each job's input. Before it writes
 * the input of job N to a slot, the consumer must have waited for job N - slot count. */
void kt_job_queue_submit(kt_job_queue *queue);

/* Blocks until the next job in index order has completed, and runs pending jobs on the calling
 * thread meanwhile. That job must exist. Invalidates the result slot of the previous job. Returns
 * false and sets `error` if the job failed. */
[[nodiscard]] bool kt_job_queue_wait_next(kt_job_queue *queue, kt_error *error);

/* Waits for the running jobs, cancels the others, and frees `queue`, which may be null. */
void kt_job_queue_free(kt_job_queue *queue);

#endif

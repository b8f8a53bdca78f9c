#include "base/thread_pool.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "kuitrace/limits.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static constexpr size_t SLOTS_PER_THREAD = 4;

struct kt_thread_pool {
    size_t thread_count;
    pid_t process_id;      /* Of the creator. A child of fork() has the pool but not its workers. */
    pthread_mutex_t mutex; /* Guards the fields below, and the mutable fields of all queues. */
    pthread_cond_t state_changed; /* A job became runnable or completed, or the pool is stopping. */
    kt_job_queue *newest_queue;
    bool is_stopping;
    size_t worker_count; /* Workers are started on demand, up to thread_count - 1. */
    size_t idle_worker_count;
    pthread_t workers[];
};

struct kt_job_queue {
    kt_thread_pool *pool; /* Null if jobs run only on the consumer's thread. */
    kt_job_function function;
    void *context;
    size_t window_size; /* The maximum of next_start_index - oldest_index. */

    kt_job_queue *older_queue;
    size_t oldest_index;     /* The first job whose slot is in use. */
    size_t next_wait_index;  /* The next job to return to the consumer. */
    size_t next_start_index; /* The next job to start. */
    size_t end_index;
    size_t running_count;
    bool is_complete[KT_MAX_JOB_SLOTS]; /* By job index % KT_MAX_JOB_SLOTS. */
    size_t failed_index;                /* The lowest index of a failed job, or SIZE_MAX. */
    kt_error error;                     /* Of that job. */
};

static size_t count_available_cpus(void) {
#ifdef __linux__
    cpu_set_t cpus;
    if (!sched_getaffinity(0, sizeof cpus, &cpus))
        return (size_t)CPU_COUNT(&cpus);
#endif
    long cpu_count = sysconf(_SC_NPROCESSORS_ONLN);
    return cpu_count > 0 ? (size_t)cpu_count : 1;
}

/* A scheduler may queue a new thread behind its creator and migrate it only 10 to 20 ms later,
 * which is most of a command's run time. If both sleep briefly, they wake on different CPUs. */
static void yield_cpu(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000}, nullptr);
}

/* The static functions below require the pool's mutex to be locked. */

static size_t count_runnable_jobs(const kt_job_queue *queue) {
    size_t window_end = kt_add_saturating(queue->oldest_index, queue->window_size);
    size_t end_index = kt_min(kt_min(queue->end_index, window_end), queue->failed_index);
    return kt_subtract_saturating(end_index, queue->next_start_index);
}

/* Runs the next job of `queue`, which must be runnable. Unlocks the mutex meanwhile. */
static void run_next_job(kt_job_queue *queue) {
    kt_thread_pool *pool = queue->pool;
    size_t job_index = queue->next_start_index++;
    queue->running_count++;
    pthread_mutex_unlock(&pool->mutex);
    kt_error error;
    bool has_succeeded = queue->function(queue->context, job_index, &error);
    pthread_mutex_lock(&pool->mutex);
    if (!has_succeeded && job_index < queue->failed_index) {
        queue->failed_index = job_index;
        queue->error = error;
    }
    queue->is_complete[job_index % KT_MAX_JOB_SLOTS] = true;
    queue->running_count--;
    pthread_cond_broadcast(&pool->state_changed);
}

/* Returns the newest queue with a runnable job among those newer than `boundary`, or null. A null
 * `boundary` includes all queues. */
static kt_job_queue *find_runnable_queue(const kt_thread_pool *pool, const kt_job_queue *boundary) {
    for (kt_job_queue *queue = pool->newest_queue; queue != boundary; queue = queue->older_queue)
        if (count_runnable_jobs(queue))
            return queue;
    return nullptr;
}

/* Runs one job on the consumer's thread, or blocks until the state changes. Jobs of older queues
 * are excluded: one of those could be the long outer job of a sibling of the consumer. */
static void run_job_or_wait(kt_job_queue *queue) {
    kt_thread_pool *pool = queue->pool;
    kt_job_queue *runnable = count_runnable_jobs(queue) ? queue : find_runnable_queue(pool, queue);
    if (runnable)
        run_next_job(runnable);
    else
        pthread_cond_wait(&pool->state_changed, &pool->mutex);
}

static void *run_worker(void *context) {
    kt_thread_pool *pool = context;
    yield_cpu();
    pthread_mutex_lock(&pool->mutex);
    while (!pool->is_stopping) {
        kt_job_queue *queue = find_runnable_queue(pool, nullptr);
        if (!queue) {
            pthread_cond_wait(&pool->state_changed, &pool->mutex);
            continue;
        }
        pool->idle_worker_count--;
        run_next_job(queue);
        pool->idle_worker_count++;
    }
    pthread_mutex_unlock(&pool->mutex);
    return nullptr;
}

/* A worker blocks all signals but those of its own faults, so that the host program's handlers run
 * on the host program's threads. */
static bool start_worker(kt_thread_pool *pool) {
    static const int fault_signals[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    sigset_t blocked_signals, previous_signals;
    sigfillset(&blocked_signals);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(fault_signals); i++)
        sigdelset(&blocked_signals, fault_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked_signals, &previous_signals);
    bool is_started =
        !pthread_create(&pool->workers[pool->worker_count], nullptr, run_worker, pool);
    pthread_sigmask(SIG_SETMASK, &previous_signals, nullptr);
    pool->worker_count += is_started;
    pool->idle_worker_count += is_started;
    return is_started;
}

/* Wakes the workers, and starts new ones until `job_count` are idle or the pool is full. If a
 * thread cannot be created, the consumers run its jobs. May unlock the mutex briefly. */
static void wake_workers(kt_thread_pool *pool, size_t job_count) {
    size_t old_worker_count = pool->worker_count;
    while (pool->idle_worker_count < job_count && pool->worker_count + 1 < pool->thread_count &&
           start_worker(pool))
        continue;
    pthread_cond_broadcast(&pool->state_changed);
    if (pool->worker_count > old_worker_count) {
        pthread_mutex_unlock(&pool->mutex);
        yield_cpu();
        pthread_mutex_lock(&pool->mutex);
    }
}

static void add_queue(kt_job_queue *queue) {
    kt_thread_pool *pool = queue->pool;
    queue->older_queue = pool->newest_queue;
    pool->newest_queue = queue;
    /* The consumer runs one of the jobs itself. */
    size_t runnable_count = count_runnable_jobs(queue);
    if (runnable_count > 1)
        wake_workers(pool, runnable_count - 1);
}

static void remove_queue(kt_job_queue *queue) {
    kt_thread_pool *pool = queue->pool;
    queue->end_index = queue->next_start_index;
    while (queue->running_count)
        pthread_cond_wait(&pool->state_changed, &pool->mutex);
    kt_job_queue **link = &pool->newest_queue;
    while (*link != queue)
        link = &(*link)->older_queue;
    *link = queue->older_queue;
}

kt_thread_pool *kt_thread_pool_create(size_t thread_count, kt_error *error) {
    if (thread_count > KT_MAX_THREADS) {
        kt_error_set(error, KT_ERR_ARGUMENT, "invalid thread count %zu: expected at most %u",
                     thread_count, KT_MAX_THREADS);
        return nullptr;
    }
    if (!thread_count)
        thread_count = kt_min(count_available_cpus(), KT_MAX_THREADS);
    kt_thread_pool *pool = kt_allocate(1, sizeof *pool + thread_count * sizeof(pthread_t), error);
    if (!pool)
        return nullptr;
    pool->thread_count = thread_count;
    pool->process_id = getpid();
    pthread_mutex_init(&pool->mutex, nullptr);
    pthread_cond_init(&pool->state_changed, nullptr);
    return pool;
}

static void stop_workers(kt_thread_pool *pool) {
    pthread_mutex_lock(&pool->mutex);
    assert(!pool->newest_queue);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->state_changed);
    pthread_mutex_unlock(&pool->mutex);
    for (size_t i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i], nullptr);
    pthread_mutex_destroy(&pool->mutex);
    pthread_cond_destroy(&pool->state_changed);
}

void kt_thread_pool_free(kt_thread_pool *pool) {
    if (pool && pool->process_id == getpid())
        stop_workers(pool);
    free(pool);
}

size_t kt_thread_pool_get_thread_count(const kt_thread_pool *pool) {
    return pool && pool->process_id == getpid() ? pool->thread_count : 1;
}

size_t kt_thread_pool_get_slot_count(const kt_thread_pool *pool) {
    size_t thread_count = kt_thread_pool_get_thread_count(pool);
    return thread_count == 1 ? 1 : kt_min(SLOTS_PER_THREAD * thread_count, KT_MAX_JOB_SLOTS);
}

bool kt_thread_pool_run(kt_thread_pool *pool, size_t job_count, kt_job_function function,
                        void *context, kt_error *error) {
    kt_job_queue queue = {.pool = pool,
                          .function = function,
                          .context = context,
                          .window_size = SIZE_MAX,
                          .end_index = job_count,
                          .failed_index = SIZE_MAX};
    if (kt_thread_pool_get_thread_count(pool) == 1) {
        for (size_t job_index = 0; job_index < job_count; job_index++)
            if (!function(context, job_index, &queue.error))
                return kt_fail_with(error, &queue.error);
        return true;
    }
    pthread_mutex_lock(&pool->mutex);
    add_queue(&queue);
    while (count_runnable_jobs(&queue) || queue.running_count)
        run_job_or_wait(&queue);
    remove_queue(&queue);
    pthread_mutex_unlock(&pool->mutex);
    if (queue.failed_index != SIZE_MAX)
        return kt_fail_with(error, &queue.error);
    return true;
}

kt_job_queue *kt_job_queue_create(kt_thread_pool *pool, size_t first_index, size_t end_index,
                                  kt_job_function function, void *context, kt_error *error) {
    kt_job_queue *queue = kt_allocate(1, sizeof *queue, error);
    if (!queue)
        return nullptr;
    queue->function = function;
    queue->context = context;
    queue->window_size = kt_thread_pool_get_slot_count(pool);
    queue->oldest_index = queue->next_wait_index = queue->next_start_index = first_index;
    queue->end_index = end_index;
    queue->failed_index = SIZE_MAX;
    if (kt_thread_pool_get_thread_count(pool) > 1) {
        queue->pool = pool;
        pthread_mutex_lock(&pool->mutex);
        add_queue(queue);
        pthread_mutex_unlock(&pool->mutex);
    }
    return queue;
}

void kt_job_queue_submit(kt_job_queue *queue) {
    kt_thread_pool *pool = queue->pool;
    if (!pool) {
        queue->end_index++;
        return;
    }
    pthread_mutex_lock(&pool->mutex);
    queue->end_index++;
    /* The consumer has refilled the slot of the job that it waited for last. */
    if (queue->end_index - queue->oldest_index > queue->window_size)
        queue->oldest_index = queue->next_wait_index;
    wake_workers(pool, count_runnable_jobs(queue));
    pthread_mutex_unlock(&pool->mutex);
}

bool kt_job_queue_wait_next(kt_job_queue *queue, kt_error *error) {
    kt_thread_pool *pool = queue->pool;
    size_t job_index = queue->next_wait_index++;
    assert(job_index < queue->end_index);
    if (!pool) {
        if (job_index < queue->failed_index &&
            !queue->function(queue->context, job_index, &queue->error))
            queue->failed_index = job_index;
        return job_index < queue->failed_index || kt_fail_with(error, &queue->error);
    }
    pthread_mutex_lock(&pool->mutex);
    queue->oldest_index = job_index;
    /* Waking a worker costs as much as a small job, so wait until half of the slots are free. */
    if (count_runnable_jobs(queue) >= queue->window_size / 2)
        pthread_cond_broadcast(&pool->state_changed);
    bool *is_complete = &queue->is_complete[job_index % KT_MAX_JOB_SLOTS];
    while (!*is_complete && job_index < queue->failed_index)
        run_job_or_wait(queue);
    *is_complete = false;
    bool has_succeeded = job_index < queue->failed_index;
    if (!has_succeeded)
        kt_fail_with(error, &queue->error);
    pthread_mutex_unlock(&pool->mutex);
    return has_succeeded;
}

void kt_job_queue_free(kt_job_queue *queue) {
    if (!queue)
        return;
    if (queue->pool) {
        pthread_mutex_lock(&queue->pool->mutex);
        remove_queue(queue);
        pthread_mutex_unlock(&queue->pool->mutex);
    }
    free(queue);
}

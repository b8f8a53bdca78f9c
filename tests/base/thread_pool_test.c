#include "base/error.h"
#include "base/thread_pool.h"
#include "kuitrace/limits.h"
#include "support/assertions.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static const size_t THREAD_COUNTS[] = {1, 2, 8, 40};
static constexpr size_t JOB_COUNT = 2000;

typedef struct job_state {
    kt_thread_pool *pool;
    size_t slot_count;
    size_t first_failing_index;
    size_t slots[KT_MAX_JOB_SLOTS];
    atomic_size_t index_sum;
} job_state;

static void init_state(job_state *state, size_t thread_count) {
    *state = (job_state){.pool = kt_thread_pool_create(thread_count, nullptr),
                         .first_failing_index = SIZE_MAX};
    require(state->pool);
    state->slot_count = kt_thread_pool_get_slot_count(state->pool);
}

static bool store_square(void *context, size_t job_index, kt_error *error) {
    job_state *state = context;
    if (job_index >= state->first_failing_index)
        return kt_fail(error, KT_ERR_IO, "job %zu", job_index);
    state->slots[job_index % state->slot_count] = job_index * job_index;
    return true;
}

static bool add_index(void *context, size_t job_index, kt_error *error) {
    job_state *state = context;
    if (job_index >= state->first_failing_index)
        return kt_fail(error, KT_ERR_IO, "job %zu", job_index);
    state->index_sum += job_index;
    return true;
}

TEST(test_job_queue_delivers_results_in_order_until_first_failure) {
    for (size_t i = 0; i < KT_ARRAY_LENGTH(THREAD_COUNTS); i++) {
        job_state state;
        init_state(&state, THREAD_COUNTS[i]);
        state.first_failing_index = JOB_COUNT;
        kt_error error;
        kt_job_queue *queue =
            kt_job_queue_create(state.pool, 5, 2 * JOB_COUNT, store_square, &state, &error);
        for (size_t job_index = 5; job_index < JOB_COUNT; job_index++) {
            assert_true(kt_job_queue_wait_next(queue, &error));
            assert_int_equal(state.slots[job_index % state.slot_count], job_index * job_index);
        }
        assert_false(kt_job_queue_wait_next(queue, &error));
        assert_string_equal(error.message, "job 2000");
        kt_job_queue_free(queue);
        kt_thread_pool_free(state.pool);
    }
}

static bool double_slot(void *context, size_t job_index, kt_error *) {
    job_state *state = context;
    state->slots[job_index % state->slot_count] *= 2;
    return true;
}

TEST(test_job_queue_runs_submitted_jobs) {
    for (size_t i = 0; i < KT_ARRAY_LENGTH(THREAD_COUNTS); i++) {
        job_state state;
        init_state(&state, THREAD_COUNTS[i]);
        kt_job_queue *queue = kt_job_queue_create(state.pool, 0, 0, double_slot, &state, nullptr);
        for (size_t job_index = 0; job_index < JOB_COUNT; job_index++) {
            size_t *slot = &state.slots[job_index % state.slot_count];
            if (job_index >= state.slot_count) {
                assert_true(kt_job_queue_wait_next(queue, nullptr));
                assert_int_equal(*slot, 2 * (job_index - state.slot_count));
            }
            *slot = job_index;
            kt_job_queue_submit(queue);
        }
        kt_job_queue_free(queue);
        kt_thread_pool_free(state.pool);
    }
}

static bool run_inner_jobs(void *context, size_t, kt_error *error) {
    job_state *state = context;
    return kt_thread_pool_run(state->pool, 100, add_index, state, error);
}

TEST(test_thread_pool_runs_nested_jobs_once_each) {
    for (size_t i = 0; i < KT_ARRAY_LENGTH(THREAD_COUNTS); i++) {
        job_state state;
        init_state(&state, THREAD_COUNTS[i]);
        kt_error error;
        assert_true(kt_thread_pool_run(state.pool, 50, run_inner_jobs, &state, &error));
        assert_int_equal(state.index_sum, 50 * 4950);
        state.first_failing_index = 70;
        assert_false(kt_thread_pool_run(state.pool, 50, run_inner_jobs, &state, &error));
        assert_string_equal(error.message, "job 70");
        kt_thread_pool_free(state.pool);
    }
}

static constexpr size_t CONCURRENT_JOB_COUNT = 6;

/* Succeeds once CONCURRENT_JOB_COUNT jobs have started, and fails after a timeout of 20 s. */
static bool wait_for_other_jobs(void *context, size_t, kt_error *error) {
    atomic_size_t *started_count = context;
    ++*started_count;
    for (int i = 0; i < 20'000 && *started_count < CONCURRENT_JOB_COUNT; i++)
        usleep(1000);
    return *started_count == CONCURRENT_JOB_COUNT || kt_fail(error, KT_ERR_IO, "timeout");
}

TEST(test_thread_pool_runs_thread_count_jobs_at_once) {
    atomic_size_t started_count = 0;
    kt_thread_pool *pool = kt_thread_pool_create(CONCURRENT_JOB_COUNT, nullptr);
    assert_true(kt_thread_pool_run(pool, CONCURRENT_JOB_COUNT, wait_for_other_jobs, &started_count,
                                   nullptr));
    kt_thread_pool_free(pool);
}

TEST(test_thread_pool_is_usable_after_fork) {
    job_state state;
    init_state(&state, 4);
    assert_true(kt_thread_pool_run(state.pool, 100, add_index, &state, nullptr));
    pid_t child = fork();
    if (!child) {
        alarm(20);
        for (int i = 0; i < 9; i++)
            (void)kt_thread_pool_run(state.pool, 100, add_index, &state, nullptr);
        kt_thread_pool_free(state.pool);
        _exit(state.index_sum != 10 * 4950);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    kt_thread_pool_free(state.pool);
}

TEST(test_thread_pool_rejects_excessive_thread_count) {
    kt_error error;
    assert_null(kt_thread_pool_create(KT_MAX_THREADS + 1, &error));
    assert_int_equal(error.status, KT_ERR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_job_queue_delivers_results_in_order_until_first_failure),
        cmocka_unit_test(test_job_queue_runs_submitted_jobs),
        cmocka_unit_test(test_thread_pool_runs_nested_jobs_once_each),
        cmocka_unit_test(test_thread_pool_runs_thread_count_jobs_at_once),
        cmocka_unit_test(test_thread_pool_is_usable_after_fork),
        cmocka_unit_test(test_thread_pool_rejects_excessive_thread_count),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

#include "base/text.h"
#include "kuitrace/query.h"
#include "kuitrace/recorder.h"
#include "support/assertions.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static constexpr size_t THREAD_COUNT = 8;
static constexpr size_t ITERATION_COUNT = 3000;

static const char *get_recording_path(void) {
    return get_temp_path("app.kuitrace");
}

static kt_recorder *open_recorder(void) {
    kt_recorder *recorder = kt_recorder_open(get_recording_path(), nullptr, nullptr);
    require(recorder);
    return recorder;
}

/* Asserts that the file is undamaged. */
static kt_recording *open_recording(void) {
    kt_error error;
    kt_recording *recording = kt_recording_open(get_recording_path(), nullptr, &error);
    require(recording);
    kt_damage damage = kt_recording_describe(recording).damage;
    assert_int_equal(damage.malformed, 0);
    assert_false(damage.cut_off);
    return recording;
}

static kt_result *run_query(const kt_recording *recording, kt_question question, uint64_t subject) {
    kt_query query = kt_query_of(question);
    query.subject = subject;
    query.limit = KT_ABSENT;
    kt_error error;
    kt_result *result = kt_ask(recording, &query, &error);
    require(result);
    return result;
}

static uint64_t count_calls(const kt_recording *recording, const char *name) {
    kt_result *result = run_query(recording, KT_ASK_SPANS, 0);
    uint64_t call_count = 0;
    for (size_t i = 0; i < result->count; i++)
        if (kt_text_equals(result->groups[i].name, kt_text_of(name)))
            call_count += result->groups[i].calls;
    kt_result_free(result);
    return call_count;
}

static void record_frame(kt_recorder *recorder) {
    kt_recorder_begin_frame(recorder);
    {
        KT_SCOPED_SPAN(recorder, "update");
        KT_SCOPED_SPAN(recorder, "layout");
    }
    kt_recorder_end_frame(recorder);
}

TEST(test_recorder_writes_nested_spans_and_instants) {
    kt_error error;
    kt_recorder_options options = {sizeof options, .app_name = "editor", .refresh_hz = 125};
    kt_recorder *recorder = kt_recorder_open(get_recording_path(), &options, &error);
    kt_recorder_add_input(recorder, "key");
    usleep(10);
    kt_recorder_begin_frame(recorder);
    char name[] = "outer";
    kt_recorder_begin_span(recorder, name);
    strcpy(name, "inner");
    kt_recorder_begin_span(recorder, name);
    kt_recorder_add_counter(recorder, "nodes", 4);
    kt_recorder_add_counter(recorder, "nodes", 3);
    kt_recorder_add_gauge(recorder, "memory", 1.5);
    kt_recorder_add_mark(recorder, "saved");
    usleep(1000);
    for (size_t i = 0; i < 3; i++) /* The third call has no span to end. */
        kt_recorder_end_span(recorder);
    kt_recorder_end_frame(recorder);
    assert_true(kt_recorder_close(recorder, &error));

    kt_recording *recording = open_recording();
    assert_text(kt_recording_describe(recording).session->app, "editor");
    assert_int_equal(kt_recording_describe(recording).budget_us, 8000);
    kt_result *result = run_query(recording, KT_ASK_FRAME, 1);
    const kt_frame_row *frame = result->frames;
    assert_int_equal(frame->span_count, 2);
    assert_text(frame->spans[0].name, "outer");
    assert_text(frame->spans[1].name, "inner");
    assert_int_equal(frame->spans[1].parent, frame->spans[0].id);
    assert_in_range(frame->spans[1].duration_us, 1000, frame->work_us);
    assert_text(frame->path.input, "key");
    assert_false(frame->overflowed);
    assert_int_equal(frame->counters[0].count, 7);
    kt_result_free(result);
    result = run_query(recording, KT_ASK_MARKS, 0);
    assert_text(result->marks[0].name, "saved");
    kt_result_free(result);
    result = run_query(recording, KT_ASK_COUNTERS, 0);
    assert_text(result->series[0].name, "memory");
    assert_int_equal(result->series[1].max, 7);
    assert_float_equal(result->series[0].last, 1.5, 0);
    kt_result_free(result);
    kt_recording_free(recording);
}

TEST(test_recorder_is_null_without_a_path) {
    kt_error error = {.status = KT_ERR_IO};
    assert_null(kt_recorder_open(nullptr, nullptr, &error));
    assert_int_equal(error.status, KT_OK);
    record_frame(nullptr);
    kt_recorder_set_thread_name(nullptr, "worker");
    kt_recorder_add_counter(nullptr, "nodes", 1);
    kt_recorder_add_mark(nullptr, "saved");
    assert_true(kt_recorder_close(nullptr, &error));
}

TEST(test_recorder_rejects_invalid_arguments) {
    kt_error error;
    assert_null(kt_recorder_open(get_recording_path(), &(kt_recorder_options){}, &error));
    assert_int_equal(error.status, KT_ERR_ARGUMENT);
    kt_recorder_options options = {sizeof options, .refresh_hz = -1};
    assert_null(kt_recorder_open(get_recording_path(), &options, &error));
    assert_string_equal(error.message, "invalid options.refresh_hz -1: expected 1 to 10000");
    assert_null(kt_recorder_open("/dev/null", nullptr, &error));
    assert_string_equal(error.message, "/dev/null: a recorder requires a regular file");
    assert_null(kt_recorder_open(get_temp_path("missing/app.kuitrace"), nullptr, &error));
    assert_int_equal(error.status, KT_ERR_IO);
}

TEST(test_recorder_writes_open_spans_and_pending_counters_at_close) {
    kt_recorder *recorder = open_recorder();
    kt_recorder_begin_span(recorder, "main loop");
    kt_recorder_add_counter(recorder, "files", 2);
    kt_recorder_add_counter(recorder, "files", 3);
    assert_true(kt_recorder_close(recorder, nullptr));
    kt_recording *recording = open_recording();
    kt_result *result = run_query(recording, KT_ASK_SPAN, 1);
    assert_true(result->span->span.cut);
    kt_result_free(result);
    result = run_query(recording, KT_ASK_COUNTERS, 0);
    assert_float_equal(result->series[0].last, 5, 0);
    kt_result_free(result);
    kt_recording_free(recording);
}

static void *run_worker(void *recorder) {
    for (size_t i = 0; i < ITERATION_COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "step %zu", i % 300);
        KT_SCOPED_SPAN(recorder, "job");
        KT_SCOPED_SPAN(recorder, name);
    }
    return nullptr;
}

/* The second round of threads reuses the ids of the first. */
TEST(test_recorder_gives_each_thread_a_track) {
    kt_recorder *recorder = open_recorder();
    for (size_t round = 0; round < 2; round++) {
        pthread_t threads[THREAD_COUNT];
        for (size_t i = 0; i < THREAD_COUNT; i++)
            require(!pthread_create(&threads[i], nullptr, run_worker, recorder));
        for (size_t i = 0; i < 100; i++)
            record_frame(recorder);
        for (size_t i = 0; i < THREAD_COUNT; i++)
            pthread_join(threads[i], nullptr);
    }
    assert_true(kt_recorder_close(recorder, nullptr));

    size_t span_counts[2 * THREAD_COUNT + 2] = {};
    kt_error error;
    kt_reader *reader = kt_reader_open(get_recording_path(), &error);
    for (kt_record record; kt_reader_next(reader, &record, &error) == KT_READ_RECORD;) {
        if (record.kind == KT_SPAN) {
            require(record.span.track < KT_ARRAY_LENGTH(span_counts));
            span_counts[record.span.track]++;
        }
    }
    kt_reader_free(reader);
    assert_int_equal(span_counts[KT_TRACK_MAIN], 400);
    for (size_t track_id = 2; track_id < KT_ARRAY_LENGTH(span_counts); track_id++)
        assert_int_equal(span_counts[track_id], 2 * ITERATION_COUNT);
    kt_recording *recording = open_recording();
    assert_int_equal(count_calls(recording, "step 299"), 2 * THREAD_COUNT * ITERATION_COUNT / 300);
    kt_recording_free(recording);
}

static void *run_render_thread(void *recorder) {
    kt_recorder_set_thread_name(recorder, "render");
    kt_recorder_add_mark(recorder, "a: started");
    record_frame(recorder);
    kt_recorder_add_mark(recorder, "b: drawn");
    return nullptr;
}

TEST(test_recorder_moves_the_main_track_to_the_frame_thread) {
    kt_recorder *recorder = open_recorder();
    pthread_t thread;
    require(!pthread_create(&thread, nullptr, run_render_thread, recorder));
    pthread_join(thread, nullptr);
    usleep(10);
    kt_recorder_add_mark(recorder, "c: joined");
    assert_true(kt_recorder_close(recorder, nullptr));
    kt_recording *recording = open_recording();
    kt_result *result = run_query(recording, KT_ASK_MARKS, 0);
    assert_int_equal(result->count, 3);
    assert_text(result->marks[0].track, "render");
    assert_text(result->marks[1].track, "main");
    assert_text(result->marks[2].track, "thread 2");
    kt_result_free(result);
    kt_recording_free(recording);
}

/* Runs `run_child` in a child process, and returns its wait status. */
static int run_in_child(int (*run_child)(void)) {
    get_recording_path(); /* Creates the temporary directory in the parent. */
    pid_t pid = fork();
    require(pid >= 0);
    if (!pid)
        _exit(run_child());
    int status;
    require(waitpid(pid, &status, 0) == pid);
    return status;
}

static int record_until_killed(void) {
    kt_recorder *recorder = open_recorder();
    for (size_t i = 0; i < 50; i++)
        record_frame(recorder);
    kt_recorder_begin_frame(recorder);
    kt_recorder_begin_span(recorder, "update");
    return raise(SIGKILL);
}

TEST(test_recorder_keeps_finished_frames_after_sigkill) {
    assert_int_equal(WTERMSIG(run_in_child(record_until_killed)), SIGKILL);
    kt_recording *recording = open_recording();
    assert_int_equal(kt_recording_describe(recording).frame_count, 50);
    assert_int_equal(count_calls(recording, "layout"), 50);
    kt_recording_free(recording);
}

static int record_past_size_limit(void) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, 2000});
    kt_recorder *recorder = open_recorder();
    for (size_t i = 0; i < 5000; i++)
        record_frame(recorder);
    kt_error error;
    return kt_recorder_close(recorder, &error) ? KT_OK : (int)error.status;
}

TEST(test_recorder_reports_a_write_failure_at_close) {
    assert_int_equal(WEXITSTATUS(run_in_child(record_past_size_limit)), KT_ERR_IO);
    kt_recording *recording = open_recording();
    assert_in_range(kt_recording_describe(recording).frame_count, 20, 100);
    kt_recording_free(recording);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_recorder_writes_nested_spans_and_instants),
        cmocka_unit_test(test_recorder_is_null_without_a_path),
        cmocka_unit_test(test_recorder_rejects_invalid_arguments),
        cmocka_unit_test(test_recorder_writes_open_spans_and_pending_counters_at_close),
        cmocka_unit_test(test_recorder_gives_each_thread_a_track),
        cmocka_unit_test(test_recorder_moves_the_main_track_to_the_frame_thread),
        cmocka_unit_test(test_recorder_keeps_finished_frames_after_sigkill),
        cmocka_unit_test(test_recorder_reports_a_write_failure_at_close)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

/* The public query functions: argument validation, and the conversion of ticks to microseconds. */
#include "kuitrace/query.h"
#include "support/assertions.h"

/* One frame from 0 to 30,000.4 µs, with a child from 100.6 to 25,101.4 µs. */
static const char TRACE[] =
    "[{\"ph\":\"X\",\"name\":\"tick\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":30000.4},"
    "{\"ph\":\"X\",\"name\":\"parse\",\"pid\":1,\"tid\":1,\"ts\":100.6,\"dur\":25000.8},"
    "{\"ph\":\"i\",\"name\":\"ready\",\"pid\":1,\"tid\":1,\"ts\":7.5}]";

static int open_trace(void **state) {
    const kt_open_options options = {
        .struct_size = sizeof options, .frame_span = "tick", .frame_budget_ns = 10'000'000};
    const char *path = write_temp_file("trace.json", kt_text_of(TRACE));
    *state = kt_recording_open_with_options(path, &options, nullptr);
    return *state ? 0 : -1;
}

static int close_trace(void **state) {
    kt_recording_free(*state);
    return 0;
}

static kt_result *run_query(const kt_recording *recording, kt_question question, uint64_t subject) {
    kt_query query = kt_query_of(question);
    query.subject = subject;
    kt_result *result = kt_ask(recording, &query, nullptr);
    require(result);
    return result;
}

static void test_ask_rounds_span_endpoints(void **state) {
    kt_result *frames = run_query(*state, KT_ASK_FRAMES, 0);
    kt_result *frame = run_query(*state, KT_ASK_FRAME, frames->frames->frame);
    assert_int_equal(frames->frames->work_us, 30000);
    require(frame->frames->span_count == 2);
    const kt_span_row *child = &frame->frames->spans[1];
    assert_int_equal(child->start_us, 101);
    assert_int_equal(child->duration_us, 25000);
    assert_int_equal(child->self_us, 25000);
    assert_int_equal(child->cpu_us, KT_ABSENT);

    kt_result *span = run_query(*state, KT_ASK_SPAN, child->id);
    assert_int_equal(span->span->span.duration_us, 25000);
    assert_int_equal(span->span->ancestors->duration_us, 30000);
    kt_result_free(span);
    kt_result_free(frame);
    kt_result_free(frames);
}

static void test_ask_returns_microseconds(void **state) {
    kt_result *result = run_query(*state, KT_ASK_SUMMARY, 0);
    assert_int_equal(result->recording.budget_us, 10000);
    assert_int_equal(result->extent.duration_us, 30000);
    assert_int_equal(result->summary->work.max_us, 30000);
    assert_int_equal(result->summary->histogram[0].to_us, 2500);
    assert_int_equal(result->summary->worst->heaviest.self_us, 25001);
    kt_result_free(result);

    result = run_query(*state, KT_ASK_HITCHES, 0);
    assert_text(result->hitches->cause, "parse");
    assert_int_equal(result->hitches->lost_us, 20000);
    kt_result_free(result);

    result = run_query(*state, KT_ASK_SPANS, 0);
    assert_int_equal(result->groups->total_us, 25001);
    kt_result_free(result);

    result = run_query(*state, KT_ASK_TRACKS, 0);
    assert_int_equal(result->groups->self_us, 30000);
    kt_result_free(result);

    result = run_query(*state, KT_ASK_MARKS, 0);
    assert_int_equal(result->marks->at_us, 8);
    kt_result_free(result);
}

static void test_compare_returns_microseconds(void **state) {
    kt_query query = kt_query_of(KT_ASK_SPANS);
    kt_comparison *comparison = kt_compare(*state, *state, &query, &query.scope, nullptr);
    require(comparison);
    assert_int_equal(comparison->before->summary->work.max_us, 30000);
    assert_int_equal(comparison->after->summary->worst->work_us, 30000);
    kt_comparison_free(comparison);
}

static void assert_rejected(const kt_recording *recording, const kt_query *query,
                            const char *expected_substring) {
    kt_error error = {};
    assert_null(kt_ask(recording, query, &error));
    assert_int_equal(error.status, KT_ERR_ARGUMENT);
    assert_non_null(strstr(error.message, expected_substring));
    assert_null(kt_ask(recording, query, nullptr));
}

static void test_ask_rejects_invalid_arguments(void **state) {
    const kt_query valid = kt_query_of(KT_ASK_SPANS);
    assert_rejected(nullptr, &valid, "recording");
    assert_rejected(*state, nullptr, "query");
    assert_rejected(*state, &(kt_query){.question = KT_ASK_TRACKS + 1}, "query.question");
    assert_rejected(*state, &(kt_query){.sort = KT_SORT_KEY_COUNT}, "query.sort");
    assert_rejected(*state, &(kt_query){.question = KT_ASK_MARKS, .sort = KT_BY_LOST}, "by lost");
    assert_rejected(*state, &(kt_query){.scope.range = KT_RANGE_TIME + 1}, "range");
    assert_rejected(*state, &(kt_query){.scope.verdict_count = 1}, "verdicts");
    assert_rejected(*state, &(kt_query){.filter.name.size = 1}, "filter.name");
    assert_rejected(*state, &(kt_query){.filter.origin_count = 1}, "filter.origins");
    assert_rejected(*state,
                    &(kt_query){.filter = {.hidden = &(kt_text){.size = 1}, .hidden_count = 1}},
                    "filter.hidden[0]");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_ask_rounds_span_endpoints),
                                       cmocka_unit_test(test_ask_returns_microseconds),
                                       cmocka_unit_test(test_compare_returns_microseconds),
                                       cmocka_unit_test(test_ask_rejects_invalid_arguments)};
    return cmocka_run_group_tests(tests, open_trace, close_trace);
}

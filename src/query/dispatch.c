#include "query/dispatch.h"

#include "query/burns.h"
#include "query/components.h"
#include "query/context.h"
#include "query/frames.h"
#include "query/hitches.h"
#include "query/points.h"
#include "query/publish.h"
#include "query/span_detail.h"
#include "query/spans.h"
#include "query/summary.h"

#define KEY(key) (1U << KT_BY_##key)
#define GROUP_KEYS (KEY(SELF) | KEY(TOTAL) | KEY(WORST) | KEY(CALLS) | KEY(NAME))

static constexpr uint64_t DEFAULT_ROW_LIMIT = 20;

typedef struct query_definition {
    const char *name;
    kt_query_handler handler;
    kt_sort_key default_sort_key;
    unsigned sort_key_mask; /* 0 if the result is not a list. */
} query_definition;

static const query_definition definitions[] = {
    [KT_ASK_SUMMARY] = {"summary", kt_query_run_summary, KT_BY_NAME, 0},
    [KT_ASK_FRAMES] = {"frames", kt_query_run_frames, KT_BY_WORK,
                       KEY(WORK) | KEY(STALL) | KEY(FRAME) | KEY(START) | KEY(LATENCY)},
    [KT_ASK_FRAME] = {"frame", kt_query_run_frame, KT_BY_NAME, 0},
    [KT_ASK_SPANS] = {"spans", kt_query_run_spans, KT_BY_SELF, GROUP_KEYS},
    [KT_ASK_SPAN] = {"span", kt_query_run_span, KT_BY_NAME, 0},
    [KT_ASK_COUNTERS] = {"counters", kt_query_run_counters, KT_BY_NAME, KEY(NAME)},
    [KT_ASK_MARKS] = {"marks", kt_query_run_marks, KT_BY_START, KEY(START) | KEY(NAME)},
    [KT_ASK_BURNS] = {"burns", kt_query_run_burns, KT_BY_FRAMES,
                      KEY(FRAMES) | KEY(COST) | KEY(START)},
    [KT_ASK_COMPONENTS] = {"components", kt_query_run_components, KT_BY_FRESH,
                           KEY(FRESH) | KEY(PLACED) | KEY(TOTAL) | KEY(NAME)},
    [KT_ASK_HITCHES] = {"hitches", kt_query_run_hitches, KT_BY_LOST,
                        KEY(LOST) | KEY(FRAMES) | KEY(WORST) | KEY(NAME)},
    [KT_ASK_TRACKS] = {"tracks", kt_query_run_tracks, KT_BY_SELF, GROUP_KEYS}};

const char *kt_question_name(kt_question question) {
    return question < KT_ARRAY_LENGTH(definitions) ? definitions[question].name : nullptr;
}

const char *kt_sort_key_name(kt_sort_key key) {
    static const char *const names[KT_SORT_KEY_COUNT] = {
        [KT_BY_NAME] = "name",     [KT_BY_FRAME] = "frame",     [KT_BY_START] = "start",
        [KT_BY_WORK] = "work",     [KT_BY_LATENCY] = "latency", [KT_BY_SELF] = "self",
        [KT_BY_TOTAL] = "total",   [KT_BY_WORST] = "worst",     [KT_BY_CALLS] = "calls",
        [KT_BY_FRAMES] = "frames", [KT_BY_COST] = "cost",       [KT_BY_FRESH] = "fresh",
        [KT_BY_PLACED] = "placed", [KT_BY_STALL] = "stall",     [KT_BY_LOST] = "lost"};
    return key < KT_SORT_KEY_COUNT ? names[key] : nullptr;
}

void kt_query_sort(kt_query *query, kt_sort_key key) {
    query->sort = key;
    query->descending = key != KT_BY_NAME && key != KT_BY_FRAME && key != KT_BY_START;
}

static bool has_subject(kt_question question) {
    return question == KT_ASK_FRAME || question == KT_ASK_SPAN;
}

kt_query kt_query_of(kt_question question) {
    static const kt_text devtools = {"devtools", sizeof "devtools" - 1};
    kt_query query = {.question = question, .limit = KT_ABSENT};
    if (!kt_question_name(question) || has_subject(question))
        return query;
    query.filter = (kt_span_filter){.hidden = &devtools, .hidden_count = 1};
    kt_query_sort(&query, definitions[question].default_sort_key);
    if (definitions[question].sort_key_mask)
        query.limit = DEFAULT_ROW_LIMIT;
    return query;
}

static bool validate_query(const kt_query *query, kt_error *error) {
    if (!kt_check_not_null(query, "query", error))
        return false;
    if (!kt_question_name(query->question))
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid query.question %d: expected 0 to %zu",
                       (int)query->question, KT_ARRAY_LENGTH(definitions) - 1);
    if (!kt_sort_key_name(query->sort))
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid query.sort %d: expected 0 to %d",
                       (int)query->sort, KT_SORT_KEY_COUNT - 1);
    const query_definition *definition = &definitions[query->question];
    if (definition->sort_key_mask && !(definition->sort_key_mask >> query->sort & 1))
        return kt_fail(error, KT_ERR_ARGUMENT, "%s cannot be sorted by %s", definition->name,
                       kt_sort_key_name(query->sort));
    return true;
}

kt_query_result *kt_query_execute(const kt_recording *recording, const kt_query *query,
                                  kt_error *error) {
    if (!validate_query(query, error))
        return nullptr;
    kt_query applied_query = *query;
    if (has_subject(query->question))
        applied_query.scope =
            query->question == KT_ASK_FRAME ? kt_make_frame_scope(query->subject) : (kt_scope){};
    return kt_query_run_handler(recording, &applied_query, definitions[query->question].handler,
                                nullptr, error);
}

kt_result *kt_ask(const kt_recording *recording, const kt_query *query, kt_error *error) {
    kt_query_result *result = kt_query_execute(recording, query, error);
    if (!result)
        return nullptr;
    if (kt_query_result_publish(result, error))
        return &result->base;
    kt_query_result_free(result);
    return nullptr;
}

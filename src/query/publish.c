#include "query/publish.h"

#include "base/error.h"
#include "query/frame_list.h"

static void convert_time(uint64_t *ticks, uint32_t ticks_per_us) {
    *ticks = kt_round_ticks_to_us(*ticks, ticks_per_us);
}

#define CONVERT_TIMES(ticks_per_us, ...)                                                           \
    convert_times((uint64_t *[]){__VA_ARGS__, nullptr}, ticks_per_us)

static void convert_times(uint64_t *const *times, uint32_t ticks_per_us) {
    for (; *times; times++)
        convert_time(*times, ticks_per_us);
}

/* Rounds both endpoints and not the duration, so that nested intervals stay nested. */
static void convert_interval(uint64_t *start, uint64_t *duration, uint32_t ticks_per_us) {
    uint64_t end = kt_min(kt_add_saturating(*start, *duration), KT_ABSENT - 1);
    CONVERT_TIMES(ticks_per_us, start, &end);
    *duration = kt_subtract_saturating(end, *start);
}

static void convert_spans(kt_span_row *spans, size_t count, uint32_t ticks_per_us) {
    for (size_t i = 0; i < count; i++) {
        kt_span_row *span = &spans[i];
        convert_interval(&span->start_us, &span->duration_us, ticks_per_us);
        CONVERT_TIMES(ticks_per_us, &span->self_us, &span->cpu_us);
        if (span->self_us != KT_ABSENT)
            span->self_us = kt_min(span->self_us, span->duration_us);
    }
}

static void convert_frames(kt_frame_row *frames, size_t count, uint32_t ticks_per_us) {
    for (size_t i = 0; i < count; i++) {
        kt_frame_row *frame = &frames[i];
        kt_verdict *verdict = &frame->verdict;
        CONVERT_TIMES(ticks_per_us, &frame->begin_us, &frame->end_us, &frame->gap_us,
                      &frame->work_us, &frame->heaviest.self_us, &frame->path.total_us,
                      &verdict->wait_us, &verdict->busy_us, &verdict->phase_us, &verdict->wall_us,
                      &verdict->cpu_us);
        for (size_t phase = 0; phase < KT_PHASE_COUNT; phase++)
            convert_time(&frame->phase_us[phase], ticks_per_us);
        for (size_t leg = 0; leg < frame->path.leg_count; leg++)
            convert_time(&frame->path.legs[leg].us, ticks_per_us);
        convert_spans(frame->spans, frame->span_count, ticks_per_us);
    }
}

static void convert_burns(kt_burn_row *burns, size_t count, uint32_t ticks_per_us) {
    for (size_t i = 0; i < count; i++) {
        convert_interval(&burns[i].begin_us, &burns[i].length_us, ticks_per_us);
        CONVERT_TIMES(ticks_per_us, &burns[i].cost_us, &burns[i].input_us);
    }
}

static void convert_distribution(kt_distribution *distribution, uint32_t ticks_per_us) {
    distribution->avg_us /= ticks_per_us;
    CONVERT_TIMES(ticks_per_us, &distribution->p50_us, &distribution->p95_us, &distribution->p99_us,
                  &distribution->max_us);
}

static void convert_summary(kt_summary *summary, uint32_t ticks_per_us) {
    convert_distribution(&summary->work, ticks_per_us);
    convert_distribution(&summary->pacing, ticks_per_us);
    convert_distribution(&summary->latency, ticks_per_us);
    for (size_t phase = 0; phase < KT_PHASE_COUNT; phase++)
        convert_distribution(&summary->phases[phase], ticks_per_us);
    for (size_t bin = 0; bin < KT_HISTOGRAM_BARS; bin++)
        convert_time(&summary->histogram[bin].to_us, ticks_per_us);
    convert_frames(summary->worst, summary->worst_count, ticks_per_us);
    convert_burns(summary->longest_burns, summary->longest_burn_count, ticks_per_us);
}

static void convert_row(kt_result *result, size_t index, uint32_t ticks_per_us) {
    switch (result->query.question) {
    case KT_ASK_SUMMARY:
        convert_summary(result->summary, ticks_per_us);
        break;
    case KT_ASK_FRAMES:
    case KT_ASK_FRAME:
        convert_frames(&result->frames[index], 1, ticks_per_us);
        break;
    case KT_ASK_SPANS:
    case KT_ASK_TRACKS: {
        kt_group_row *group = &result->groups[index];
        CONVERT_TIMES(ticks_per_us, &group->total_us, &group->self_us, &group->worst_us,
                      &group->cpu_us);
        break;
    }
    case KT_ASK_SPAN:
        convert_spans(&result->span->span, 1, ticks_per_us);
        convert_spans(result->span->ancestors, result->span->span.depth, ticks_per_us);
        convert_spans(result->span->children, result->span->child_count, ticks_per_us);
        break;
    case KT_ASK_COUNTERS:
        break;
    case KT_ASK_MARKS:
        convert_time(&result->marks[index].at_us, ticks_per_us);
        break;
    case KT_ASK_BURNS:
        convert_burns(&result->burns[index], 1, ticks_per_us);
        break;
    case KT_ASK_COMPONENTS:
        convert_time(&result->components[index].total_us, ticks_per_us);
        break;
    case KT_ASK_HITCHES:
        CONVERT_TIMES(ticks_per_us, &result->hitches[index].lost_us,
                      &result->hitches[index].worst_us);
        break;
    }
}

/* Sets `*rows` to the public part of the result's first `count` frames. */
static bool copy_frame_rows(kt_query_result *result, size_t count, kt_frame_row **rows) {
    if (!KT_ARENA_ALLOCATE(&result->arena, *rows, count))
        return false;
    for (size_t i = 0; i < count; i++)
        (*rows)[i] =
            result->frames ? result->frames[i].row : kt_frame_list_get(&result->frame_list, i).row;
    return true;
}

bool kt_query_result_publish(kt_query_result *result, kt_error *error) {
    kt_result *base = &result->base;
    kt_question question = base->query.question;
    if (question == KT_ASK_SUMMARY &&
        !copy_frame_rows(result, base->summary->worst_count, &base->summary->worst))
        return kt_fail_memory(error);
    if ((question == KT_ASK_FRAMES || question == KT_ASK_FRAME) &&
        !copy_frame_rows(result, base->count, &base->frames))
        return kt_fail_memory(error);

    uint32_t ticks_per_us = result->recording->ticks_per_us;
    if (ticks_per_us == 1)
        return true;
    base->recording = kt_recording_describe(result->recording);
    CONVERT_TIMES(ticks_per_us, &base->extent.from_us, &base->extent.to_us,
                  &base->extent.duration_us);
    for (size_t i = 0; i < base->count; i++)
        convert_row(base, i, ticks_per_us);
    return true;
}

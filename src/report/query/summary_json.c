#include "report/query/summary_json.h"

#include "render/units.h"
#include "report/query/columns.h"
#include "report/query/row_json.h"

static void add_distribution(kt_json parent, const char *key, const kt_distribution *distribution,
                             uint32_t ticks_per_us) {
    kt_json json = kt_json_add_object(parent, key);
    kt_json_add_u64(json, "samples", distribution->samples);
    kt_json_add_double(json, "avg", kt_convert_to_ms(distribution->avg_us, ticks_per_us));
    kt_json_add_ticks_as_ms(json, "p50", distribution->p50_us, ticks_per_us);
    kt_json_add_ticks_as_ms(json, "p95", distribution->p95_us, ticks_per_us);
    kt_json_add_ticks_as_ms(json, "p99", distribution->p99_us, ticks_per_us);
    kt_json_add_ticks_as_ms(json, "max", distribution->max_us, ticks_per_us);
}

static void add_distributions(kt_json object, const kt_query_result *result) {
    const kt_summary *summary = result->base.summary;
    uint32_t ticks_per_us = result->recording->ticks_per_us;
    add_distribution(object, "work", &summary->work, ticks_per_us);
    kt_json_add_double(object, "work_avg", kt_convert_to_ms(summary->work.avg_us, ticks_per_us));
    kt_json_add_ticks_as_ms(object, "work_p95", summary->work.p95_us, ticks_per_us);
    kt_json_add_ticks_as_ms(object, "work_max", summary->work.max_us, ticks_per_us);
    if (result->summary.unpresented_work.samples)
        add_distribution(object, "unpresented_work", &result->summary.unpresented_work,
                         ticks_per_us);
    add_distribution(object, "pacing", &summary->pacing, ticks_per_us);
    add_distribution(object, "latency", &summary->latency, ticks_per_us);
    kt_json phases = kt_json_add_object(object, "phases");
    for (kt_phase phase = 0; phase < KT_PHASE_COUNT; phase++)
        add_distribution(phases, kt_phase_name(phase), &summary->phases[phase], ticks_per_us);
    add_distribution(object, "no_phase", &result->summary.unphased_work, ticks_per_us);
}

static void add_frame_counts(kt_json object, const kt_summary *summary, uint32_t ticks_per_us) {
    kt_json_add_optional_u64(object, "over_budget", summary->over_budget != KT_ABSENT,
                             summary->over_budget);
    kt_json_add_double(object, "over_budget_percent", summary->over_budget_percent);
    kt_json_add_u64(object, "unchanged", summary->unchanged);
    kt_json verdicts = kt_json_add_object(object, "verdicts");
    for (kt_verdict_kind kind = KT_VERDICT_LATE; kind < KT_VERDICT_COUNT; kind++)
        kt_json_add_u64(verdicts, kt_verdict_name(kind), summary->verdicts[kind]);
    kt_json bins = kt_json_add_array(object, "histogram");
    for (size_t i = 0; i < KT_HISTOGRAM_BARS; i++) {
        kt_json bin = kt_json_add_object(bins, nullptr);
        kt_json_add_ticks_as_ms(bin, "to", summary->histogram[i].to_us, ticks_per_us);
        kt_json_add_u64(bin, "frames", summary->histogram[i].frames);
    }
    kt_json_add_u64(object, "overflowed", summary->overflowed);
    kt_json_add_u64(object, "burns", summary->burns);
    kt_json_add_u64(object, "burn_frames", summary->burn_frames);
}

static void add_rows(kt_json object, const char *key, const kt_query_result *result,
                     kt_question question, const void *rows, size_t row_count) {
    kt_result_table table = kt_make_result_table(result, question, rows, row_count);
    kt_json_add_result_table(object, key, &table);
}

void kt_json_write_summary(kt_json object, const kt_query_result *result) {
    const kt_summary *summary = result->base.summary;
    const kt_summary_extension *extension = &result->summary;
    uint64_t duration_ticks = result->base.extent.duration_us;
    uint32_t ticks_per_us = result->recording->ticks_per_us;
    kt_json_add_u64(object, "frames", result->base.extent.frame_count);
    kt_json_add_u64(object, "complete_frames", summary->complete_frames);
    kt_json_add_double(object, "seconds",
                       kt_convert_to_seconds((double)duration_ticks, ticks_per_us));
    kt_json_add_ticks_as_ms(object, "duration", duration_ticks, ticks_per_us);
    kt_json_add_ticks_as_ms(object, "budget", result->recording->budget_ticks, ticks_per_us);
    add_distributions(object, result);
    add_frame_counts(object, summary, ticks_per_us);
    kt_json_add_u64(object, "hitches", result->hitch_count);
    kt_json_add_ticks_as_ms(object, "lost", result->lost_ticks, ticks_per_us);
    const kt_stall *stall = &result->trailing_stall;
    if (stall->ticks) {
        kt_json trailing = kt_json_add_object(object, "trailing_stall");
        kt_json_add_ticks_as_ms(trailing, "stall", stall->ticks, ticks_per_us);
        kt_json_add_text(trailing, "cause",
                         kt_stall_cause_get_name(result->recording, &stall->cause));
    }
    add_rows(object, "hitch_causes", result, KT_ASK_HITCHES, extension->hitches,
             extension->hitch_row_count);
    kt_json worst_frames = kt_json_add_array(object, "worst");
    for (size_t i = 0; i < summary->worst_count; i++)
        kt_json_write_frame(kt_json_add_object(worst_frames, nullptr), result->recording,
                            &result->frames[i]);
    add_rows(object, "longest_burns", result, KT_ASK_BURNS, summary->longest_burns,
             summary->longest_burn_count);
    if (result->base.recording.frame_count)
        return;
    add_rows(object, "tracks", result, KT_ASK_TRACKS, extension->tracks.rows,
             extension->tracks.count);
    add_rows(object, "spans", result, KT_ASK_SPANS, extension->spans.rows, extension->spans.count);
}

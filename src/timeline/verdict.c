/* The rules that classify why a frame took the time it did, in the order in which they apply. */
#include "index/frame_table.h"
#include "index/recording.h"
#include "timeline/frame_metrics.h"

/* Time off the CPU counts as waiting if it exceeds this and a third of the wall time. */
static constexpr uint64_t MIN_WAIT_US = 2000;

const char *kt_verdict_name(kt_verdict_kind kind) {
    static const char *const names[KT_VERDICT_COUNT] = {nullptr,  "late",   "blocked", "slow",
                                                        "waited", "wasted", "burn",    "fine"};
    return kind < KT_VERDICT_COUNT ? names[kind] : nullptr;
}

/* The later phase wins a tie. */
static kt_verdict make_slow_verdict(const kt_frame_metrics *metrics) {
    kt_verdict verdict = {.kind = KT_VERDICT_SLOW};
    for (kt_phase phase = KT_PHASE_BUILD; phase <= KT_PHASE_RENDER; phase++) {
        if (metrics->phase_ticks[phase] >= verdict.phase_us) {
            verdict.phase = phase;
            verdict.phase_us = metrics->phase_ticks[phase];
        }
    }
    return verdict;
}

kt_verdict kt_frame_metrics_get_verdict(const kt_recording *recording,
                                        const kt_frame_metrics *metrics) {
    size_t frame_index = metrics->frame_index;
    const kt_frame *frame = kt_recording_get_frame(recording, frame_index);
    uint64_t budget_ticks = recording->budget_ticks, work_ticks = kt_frame_get_work_ticks(frame);
    if (budget_ticks == KT_ABSENT || work_ticks == KT_ABSENT)
        return (kt_verdict){.kind = KT_VERDICT_NONE};

    uint64_t wait_ticks = kt_subtract_saturating(frame->begin_ticks, metrics->input_ticks);
    bool has_sleep = metrics->last_sleep_ticks != KT_ABSENT;
    if (wait_ticks > budget_ticks)
        return (kt_verdict){.kind = KT_VERDICT_LATE,
                            .wait_us = wait_ticks,
                            .slept =
                                has_sleep && metrics->last_sleep_ticks >= metrics->input_ticks};

    uint64_t gap_ticks = kt_subtract_saturating(frame->begin_ticks,
                                                kt_recording_get_gap_start(recording, frame_index));
    if (recording->has_loop && frame_index && !has_sleep && gap_ticks > 2 * budget_ticks)
        return (kt_verdict){.kind = KT_VERDICT_BLOCKED,
                            .busy_us = kt_subtract_saturating(gap_ticks, metrics->gap_span_ticks)};

    if (kt_frame_is_over_budget(recording, frame))
        return make_slow_verdict(metrics);

    uint64_t off_cpu_ticks = kt_subtract_saturating(metrics->wall_ticks, metrics->cpu_ticks);
    if (metrics->has_cpu && off_cpu_ticks > MIN_WAIT_US * recording->ticks_per_us &&
        off_cpu_ticks > metrics->wall_ticks / 3)
        return (kt_verdict){.kind = KT_VERDICT_WAITED,
                            .wall_us = metrics->wall_ticks,
                            .cpu_us = metrics->cpu_ticks};

    if (frame->change == KT_UNCHANGED)
        return (kt_verdict){.kind = KT_VERDICT_WASTED};

    const kt_burn *burn = kt_frame_table_find_burn(&recording->frames, frame_index);
    if (burn)
        return (kt_verdict){.kind = KT_VERDICT_BURN,
                            .position = frame->frames_since_input,
                            .length = burn->frame_count};

    return (kt_verdict){.kind = KT_VERDICT_FINE, .share = (float)work_ticks / (float)budget_ticks};
}

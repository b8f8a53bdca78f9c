#include "report/query/verdict_text.h"

#include "base/text.h"
#include "io/escape.h"
#include "render/units.h"
#include "timeline/stall.h"

#include <inttypes.h>

kt_text_style kt_get_verdict_style(kt_verdict_kind kind) {
    static const kt_text_style styles[KT_VERDICT_COUNT] = {
        [KT_VERDICT_NONE] = KT_TEXT_STYLE_DIM,       [KT_VERDICT_LATE] = KT_TEXT_STYLE_ERROR,
        [KT_VERDICT_BLOCKED] = KT_TEXT_STYLE_ERROR,  [KT_VERDICT_SLOW] = KT_TEXT_STYLE_ERROR,
        [KT_VERDICT_WAITED] = KT_TEXT_STYLE_WARNING, [KT_VERDICT_WASTED] = KT_TEXT_STYLE_WARNING,
        [KT_VERDICT_BURN] = KT_TEXT_STYLE_WARNING,   [KT_VERDICT_FINE] = KT_TEXT_STYLE_SUCCESS};
    return styles[kind];
}

/* Verdicts consider one frame and the work alone, so they miss a stall that is spread over a
 * handler and the work or over two builds, and they need a present. */
static bool is_hitch_without_verdict(const kt_frame_detail *frame) {
    return frame->lost_ticks &&
           kt_get_verdict_style(frame->row.verdict.kind) != KT_TEXT_STYLE_ERROR;
}

kt_frame_label kt_get_frame_label(const kt_recording *recording, const kt_frame_detail *frame) {
    if (is_hitch_without_verdict(frame))
        return (kt_frame_label){"hitch", KT_TEXT_STYLE_ERROR, true};
    kt_verdict_kind kind =
        kt_recording_has_clock(recording) ? frame->row.verdict.kind : KT_VERDICT_NONE;
    return (kt_frame_label){kt_verdict_name(kind), kt_get_verdict_style(kind), false};
}

static void write_time(kt_output *output, const kt_recording *recording, const char *prefix,
                       uint64_t ticks) {
    kt_output_write_string(output, prefix);
    kt_write_duration(output, ticks, recording->ticks_per_us);
}

static void write_stall(kt_output *output, const kt_recording *recording,
                        const kt_frame_detail *frame) {
    write_time(output, recording, "stalled for ", frame->stall_ticks);
    if (frame->build_count > 1)
        kt_output_printf(output, " over %" PRIu32 " builds for one present", frame->build_count);
}

static void write_cause(kt_output *output, const kt_recording *recording,
                        const kt_frame_detail *frame) {
    const kt_cause *cause = &frame->cause;
    if (cause->kind == KT_STALL_CAUSE_NONE)
        return;
    write_time(output, recording, "; ", cause->ticks);
    if (cause->kind == KT_STALL_CAUSE_UNTIMED) {
        kt_output_write_string(output,
                               frame->row.overflowed ? " in no recorded span" : " in no span");
    } else if (cause->kind == KT_STALL_CAUSE_RENDER) {
        kt_output_write_string(output, " in render");
    } else {
        kt_output_write_string(output, " in ");
        kt_output_write_text(output, cause->name);
        if (cause->span_count > 1)
            kt_output_printf(output, " (%" PRIu64 " calls)", cause->span_count);
    }
}

/* Names the largest phase only if it holds at least half of the stall. */
static void write_slow_clause(kt_output *output, const kt_recording *recording,
                              const kt_frame_detail *frame) {
    const kt_verdict *verdict = &frame->row.verdict;
    const char *phase_name = kt_phase_name(verdict->phase);
    bool is_render_phase = verdict->phase == KT_PHASE_RENDER;
    if (verdict->phase_us >= frame->stall_ticks / 2) {
        kt_output_write_string(output, phase_name);
        write_time(output, recording, " took ", verdict->phase_us);
        if (is_render_phase || kt_text_equals(frame->cause.name, kt_text_of(phase_name)))
            return;
    } else if (frame->build_count > 1 || frame->gap_busy_ticks > frame->row.work_us) {
        write_stall(output, recording, frame);
    } else {
        write_time(output, recording, "took ", frame->row.work_us);
    }
    write_cause(output, recording, frame);
}

static void write_no_verdict_clause(kt_output *output, const kt_recording *recording,
                                    const kt_frame_detail *frame) {
    const kt_frame_row *row = &frame->row;
    size_t presenting_index = kt_find_presenting_frame(recording, row->index);
    if (presenting_index != row->index)
        kt_output_printf(output, "rebuilt before its present, so it counts with frame %" PRIu64,
                         kt_recording_get_frame(recording, presenting_index)->number);
    else
        kt_output_write_string(output, row->end_us == KT_ABSENT    ? "never ended"
                                       : row->work_us == KT_ABSENT ? "never presented"
                                                                   : "no budget recorded");
}

/* Writes the clause of any verdict but KT_VERDICT_SLOW, without the cause. */
static void write_verdict_clause(kt_output *output, const kt_recording *recording,
                                 const kt_frame_detail *frame) {
    const kt_verdict *verdict = &frame->row.verdict;
    switch (verdict->kind) {
    case KT_VERDICT_LATE:
        write_time(output, recording, "began ", verdict->wait_us);
        kt_output_write_string(output, " after its input");
        kt_output_write_string(output, verdict->slept ? ", with a sleep between" : "");
        break;
    case KT_VERDICT_BLOCKED:
        write_time(output, recording, "the loop did not sleep for ", frame->row.gap_us);
        kt_output_write_string(output, " before it");
        break;
    case KT_VERDICT_WAITED:
        write_time(output, recording, "off the CPU for ", verdict->wall_us - verdict->cpu_us);
        break;
    case KT_VERDICT_WASTED:
        kt_output_write_string(output, "drew nothing new");
        break;
    case KT_VERDICT_BURN:
        kt_output_printf(output, "%zu of %zu consecutive frames without input", verdict->position,
                         verdict->length);
        break;
    case KT_VERDICT_FINE:
        kt_output_printf(output, "used %.0f%% of the budget", (double)verdict->share * 100);
        break;
    default:
        write_no_verdict_clause(output, recording, frame);
        break;
    }
}

bool kt_is_cause_relevant(const kt_frame_detail *frame) {
    kt_verdict_kind kind = frame->row.verdict.kind;
    return frame->lost_ticks || (kind != KT_VERDICT_LATE && kind != KT_VERDICT_BLOCKED);
}

void kt_format_frame_cause(kt_output *output, const kt_recording *recording,
                           const kt_frame_detail *frame) {
    if (!kt_recording_has_clock(recording)) {
        kt_output_write_string(output, "the recording has no clock");
        return;
    }
    if (frame->row.verdict.kind == KT_VERDICT_SLOW) {
        write_slow_clause(output, recording, frame);
        return;
    }
    if (is_hitch_without_verdict(frame))
        write_stall(output, recording, frame);
    else
        write_verdict_clause(output, recording, frame);
    if (kt_is_cause_relevant(frame))
        write_cause(output, recording, frame);
}

static const char *get_label_prefix(const kt_frame_detail *frame, kt_frame_label label) {
    if (!label.name)
        return " has ";
    if (label.is_hitch)
        return " was a ";
    kt_verdict_kind kind = frame->row.verdict.kind;
    return kind == KT_VERDICT_BURN ? " was in a " : kind == KT_VERDICT_WAITED ? " " : " was ";
}

void kt_write_frame_headline(kt_styled_output styled, const kt_recording *recording,
                             const kt_frame_detail *frame) {
    kt_frame_label label = kt_get_frame_label(recording, frame);
    kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "Frame %" PRIu64, frame->row.frame);
    kt_output_write_string(styled.output, get_label_prefix(frame, label));
    kt_styled_output_printf(styled, label.style, "%s", label.name ? label.name : "no verdict");
    kt_output_write_string(styled.output, ": ");
    kt_output clause;
    kt_output_init(&clause);
    kt_format_frame_cause(&clause, recording, frame);
    kt_output_write_terminal_text(styled.output, kt_output_get_text(&clause));
    kt_output_write_char(styled.output, '.');
    kt_output_propagate_error(styled.output, &clause);
    kt_output_free(&clause);
}

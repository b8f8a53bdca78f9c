#include "timeline/stall.h"

#include "base/text.h"
#include "format/metadata.h"

/* An unpresented frame was rebuilt if the next frame begins within this time. A covered window also
 * has unpresented frames, but they are a refresh interval apart. */
static constexpr uint64_t MAX_REBUILD_GAP_US = 2000;
static constexpr size_t MAX_FRAMES_PER_PRESENT = 8;

kt_text kt_stall_cause_get_name(const kt_recording *recording, const kt_stall_cause *cause) {
    switch (cause->kind) {
    case KT_STALL_CAUSE_SPAN:
        return kt_metadata_get_name(&recording->metadata, cause->name);
    case KT_STALL_CAUSE_UNTIMED:
        return KT_TEXT("(untimed)");
    case KT_STALL_CAUSE_RENDER:
        return KT_TEXT("(render)");
    default:
        return KT_TEXT("");
    }
}

size_t kt_find_presenting_frame(const kt_recording *recording, size_t frame_index) {
    size_t end_index =
        kt_min(frame_index + MAX_FRAMES_PER_PRESENT, kt_recording_get_frame_count(recording));
    uint64_t max_gap_ticks = MAX_REBUILD_GAP_US * recording->ticks_per_us;
    for (size_t i = frame_index; i < end_index; i++) {
        const kt_frame *frame = kt_recording_get_frame(recording, i);
        if (frame->is_presented)
            return i;
        if (!frame->is_finished || i + 1 == end_index ||
            kt_subtract_saturating(frame[1].begin_ticks, frame->end_ticks) > max_gap_ticks)
            break;
    }
    return frame_index;
}

size_t kt_find_first_built_frame(const kt_recording *recording, size_t frame_index) {
    size_t presenting_index = kt_find_presenting_frame(recording, frame_index);
    while (frame_index && kt_find_presenting_frame(recording, frame_index - 1) == presenting_index)
        frame_index--;
    return frame_index;
}

/* ---- The cause table. ---- */

static void clear_cause_table(kt_cause_table *table) {
    for (size_t i = 0; i < table->count && i < KT_STALL_MAX_SUMMED_NAMES; i++)
        table->buckets[table->bucket_indexes[i]] = 0;
    table->count = table->untimed_ticks = table->render_ticks = 0;
}

static void add_span_cause(kt_cause_table *table, const kt_span *span, uint64_t self_ticks) {
    uint8_t bucket = (uint8_t)(span->display_name + 101 * span->origin);
    for (; table->buckets[bucket]; bucket++) {
        kt_stall_cause *cause = &table->causes[table->buckets[bucket] - 1];
        if (cause->name != span->display_name || cause->origin != span->origin)
            continue;
        cause->ticks = kt_add_saturating(cause->ticks, self_ticks);
        cause->span_count++;
        if (self_ticks > cause->max_self_ticks) {
            cause->max_self_ticks = self_ticks;
            cause->span_id = span->id;
        }
        return;
    }
    size_t index = kt_min(table->count, KT_STALL_MAX_SUMMED_NAMES);
    if (index < KT_STALL_MAX_SUMMED_NAMES) {
        table->buckets[bucket] = (uint8_t)(index + 1);
        table->bucket_indexes[index] = bucket;
    } else if (index < table->count && table->causes[index].ticks >= self_ticks) {
        return;
    }
    table->count = index + 1;
    table->causes[index] = (kt_stall_cause){.kind = KT_STALL_CAUSE_SPAN,
                                            .ticks = self_ticks,
                                            .name = span->display_name,
                                            .origin = span->origin,
                                            .span_id = span->id,
                                            .max_self_ticks = self_ticks,
                                            .span_count = 1};
}

/* Replaces `largest` with any larger cause in `table`. A span wins a tie, and the earlier span. */
static void select_largest_cause(const kt_cause_table *table, kt_stall_cause *largest) {
    for (size_t i = 0; i < table->count; i++)
        if (table->causes[i].ticks > largest->ticks)
            *largest = table->causes[i];
    if (table->untimed_ticks > largest->ticks)
        *largest = (kt_stall_cause){.kind = KT_STALL_CAUSE_UNTIMED, .ticks = table->untimed_ticks};
    if (table->render_ticks > largest->ticks)
        *largest = (kt_stall_cause){.kind = KT_STALL_CAUSE_RENDER, .ticks = table->render_ticks};
}

/* ---- The tracker. ---- */

/* Returns the time from which the loop is taken to be awake in the current gap, or KT_ABSENT if
 * there is no evidence: no loop records, or a pause in the recording. */
static uint64_t get_gap_awake_time(const kt_stall_tracker *tracker) {
    if (!tracker->recording->has_loop || tracker->frame == tracker->recording->frames.list.items)
        return KT_ABSENT;
    const kt_frame *previous = tracker->frame - 1;
    uint64_t gap_start_ticks = tracker->bounds.gap_start_ticks;
    if (!previous->is_finished || previous->number + 1 != tracker->frame->number)
        return KT_ABSENT;
    if (tracker->stall.frame_count > 1)
        return gap_start_ticks;
    /* Without a present, the unrecorded vsync wait may take up to a budget. */
    if (!previous->is_presented)
        return kt_add_saturating(gap_start_ticks, tracker->recording->budget_ticks);
    if (previous->present_ticks <= tracker->bounds.begin_ticks)
        return previous->present_ticks;
    return kt_add_saturating(gap_start_ticks,
                             kt_add_saturating(previous->render_ticks, previous->wait_ticks));
}

/* Returns whether `span`, which outlasts the frame by `excess_ticks`, is a parent that lies mostly
 * after it. Such a span, like main() or one iteration of a loop, may include idle time. */
static bool is_enclosing_span(const kt_span *span, uint64_t excess_ticks) {
    return span->has_children && excess_ticks > span->duration_ticks / 2;
}

/* Returns whether `span`, which ends in or before the next frame, may be waiting for that frame. It
 * is not if it mostly ran on the CPU, or if it ends more than a budget before that frame begins. */
static bool may_await_next_frame(const kt_stall_tracker *tracker, const kt_span *span) {
    uint64_t next_begin_ticks = tracker->frame[1].begin_ticks;
    bool is_cpu_bound = span->cpu_ticks != KT_ABSENT && span->cpu_ticks > span->duration_ticks / 2;
    return next_begin_ticks > tracker->bounds.end_ticks && !is_cpu_bound &&
           kt_subtract_saturating(next_begin_ticks, kt_span_get_end_ticks(span)) <=
               tracker->recording->budget_ticks;
}

/* Stores the part of `span` after the frame's end, which is taken to be self time, for the next
 * frame. Returns false if there is no next frame, if `span` also outlasts that, or if it is an
 * enclosing span that may be waiting for it. */
static bool carry_span(kt_stall_tracker *tracker, const kt_span *span) {
    uint64_t frame_end_ticks = tracker->bounds.end_ticks, end_ticks = kt_span_get_end_ticks(span);
    /* The spans at the time of an empty frame are added again as part of the next gap. */
    if (tracker->frame == &KT_VECTOR_LAST(tracker->recording->frames.list) ||
        end_ticks > tracker->frame[1].end_ticks || span->start_ticks >= frame_end_ticks)
        return false;
    if (is_enclosing_span(span, end_ticks - frame_end_ticks) && may_await_next_frame(tracker, span))
        return false;
    tracker->carried_count = kt_min(tracker->carried_count + 1, KT_STALL_MAX_CARRIED_SPANS);
    kt_span *remainder = &tracker->carried_spans[tracker->carried_count - 1];
    *remainder = *span;
    remainder->start_ticks = frame_end_ticks;
    remainder->duration_ticks = end_ticks - frame_end_ticks;
    remainder->self_ticks = kt_min(span->self_ticks, remainder->duration_ticks);
    return true;
}

/* Adds `span` as a cause, and returns how much of the frame it covers that earlier spans do not.
 * An enclosing span that is not carried is skipped. */
static uint64_t add_span(kt_stall_tracker *tracker, const kt_span *span) {
    uint64_t end_ticks = kt_span_get_end_ticks(span), self_ticks = span->self_ticks;
    if (end_ticks > tracker->bounds.end_ticks) {
        uint64_t excess_ticks = end_ticks - tracker->bounds.end_ticks;
        if (!carry_span(tracker, span) && is_enclosing_span(span, excess_ticks))
            return 0;
        end_ticks -= excess_ticks;
        self_ticks = kt_subtract_saturating(self_ticks, excess_ticks);
    }
    add_span_cause(&tracker->cause_table, span, self_ticks);
    uint64_t start_ticks = kt_max(span->start_ticks, tracker->covered_ticks);
    tracker->covered_ticks = kt_max(tracker->covered_ticks, end_ticks);
    return kt_subtract_saturating(end_ticks, start_ticks);
}

void kt_stall_tracker_begin_gap(kt_stall_tracker *tracker, const kt_frame *frame,
                                kt_frame_bounds bounds) {
    kt_stall *stall = &tracker->stall;
    if (!tracker->is_rebuilt) {
        stall->work_ticks = stall->gap_busy_ticks = stall->frame_count = 0;
        tracker->backlog_ticks = tracker->longest_period_ticks = 0;
        tracker->longest_period_cause = (kt_stall_cause){};
        clear_cause_table(&tracker->cause_table);
    }
    stall->frame_count++;
    stall->work_ticks =
        kt_add_saturating(stall->work_ticks, kt_frame_get_partial_work_ticks(frame));
    tracker->frame = frame;
    tracker->bounds = bounds;
    tracker->is_gap_open = true;
    tracker->cursor_ticks = tracker->covered_ticks = bounds.gap_start_ticks;
    tracker->awake_ticks = get_gap_awake_time(tracker);
    for (size_t i = 0; i < tracker->carried_count; i++)
        add_span(tracker, &tracker->carried_spans[i]);
    tracker->carried_count = 0;
}

void kt_stall_tracker_begin_frame(kt_stall_tracker *tracker, size_t frame_index,
                                  kt_frame_bounds bounds) {
    const kt_frame *frame = kt_recording_get_frame(tracker->recording, frame_index);
    kt_stall_tracker_begin_gap(tracker, frame, bounds);
    tracker->is_rebuilt = !frame->is_presented &&
                          kt_find_presenting_frame(tracker->recording, frame_index) != frame_index;
}

static void add_busy_time(kt_stall_tracker *tracker, uint64_t ticks) {
    tracker->stall.gap_busy_ticks += ticks;
    tracker->backlog_ticks += ticks;
}

/* Ends the current busy period if `ticks` uses up its backlog. Between two frames of one present,
 * the period never ends. */
static void add_idle_time(kt_stall_tracker *tracker, uint64_t ticks) {
    if (!ticks || tracker->stall.frame_count > 1)
        return;
    tracker->backlog_ticks = kt_subtract_saturating(tracker->backlog_ticks, ticks);
    if (tracker->backlog_ticks)
        return;
    if (tracker->stall.gap_busy_ticks > tracker->longest_period_ticks) {
        tracker->longest_period_ticks = tracker->stall.gap_busy_ticks;
        tracker->longest_period_cause = (kt_stall_cause){};
        select_largest_cause(&tracker->cause_table, &tracker->longest_period_cause);
    }
    tracker->stall.gap_busy_ticks = 0;
    clear_cause_table(&tracker->cause_table);
}

/* Accounts for the gap from the cursor to `time_ticks`: covered, then idle, then awake time. */
static void advance_cursor(kt_stall_tracker *tracker, uint64_t time_ticks) {
    uint64_t idle_start = kt_min(kt_max(tracker->cursor_ticks, tracker->covered_ticks), time_ticks);
    uint64_t idle_end = kt_min(kt_max(idle_start, tracker->awake_ticks), time_ticks);
    add_busy_time(tracker, idle_start - tracker->cursor_ticks);
    add_idle_time(tracker, idle_end - idle_start);
    add_busy_time(tracker, time_ticks - idle_end);
    tracker->cause_table.untimed_ticks += time_ticks - idle_end;
    tracker->cursor_ticks = time_ticks;
}

static void add_loop_point(kt_stall_tracker *tracker, const kt_point *point) {
    if (point->loop_kind == KT_LOOP_SLEEP) {
        advance_cursor(tracker, point->time_ticks);
        tracker->awake_ticks = KT_ABSENT;
    } else if (point->loop_kind == KT_LOOP_WOKE) {
        /* The loop was asleep before this, even if its sleep record is missing. */
        tracker->awake_ticks = point->time_ticks;
    }
}

void kt_stall_tracker_add_gap_events(kt_stall_tracker *tracker, const kt_span *spans,
                                     size_t span_count, const kt_point *points,
                                     size_t point_count) {
    size_t point_index = 0;
    for (size_t i = 0; i <= span_count; i++) {
        uint64_t start_ticks = i < span_count ? spans[i].start_ticks : UINT64_MAX;
        for (; point_index < point_count && points[point_index].time_ticks <= start_ticks;
             point_index++)
            if (points[point_index].kind == KT_LOOP)
                add_loop_point(tracker, &points[point_index]);
        if (i == span_count)
            break;
        advance_cursor(tracker, start_ticks);
        add_span(tracker, &spans[i]);
    }
}

static void close_gap(kt_stall_tracker *tracker) {
    if (!tracker->is_gap_open)
        return;
    tracker->is_gap_open = false;
    advance_cursor(tracker, tracker->bounds.begin_ticks);
    tracker->uncovered_work_ticks =
        tracker->bounds.end_ticks - kt_max(tracker->covered_ticks, tracker->bounds.begin_ticks);
}

static uint64_t get_stall_ticks(const kt_stall_tracker *tracker) {
    uint64_t gap_busy_ticks = tracker->stall.gap_busy_ticks + tracker->longest_period_ticks;
    return kt_min(kt_add_saturating(tracker->stall.work_ticks, gap_busy_ticks), KT_ABSENT - 1);
}

/* The stall's length is known once the gap is closed, so most frames skip their spans. */
static bool is_cause_required(const kt_stall_tracker *tracker) {
    return tracker->has_all_causes || tracker->is_rebuilt ||
           kt_stall_is_hitch(tracker->recording, get_stall_ticks(tracker));
}

void kt_stall_tracker_add_frame_spans(kt_stall_tracker *tracker, const kt_span *spans,
                                      size_t span_count) {
    close_gap(tracker);
    if (is_cause_required(tracker)) {
        for (size_t i = 0; i < span_count; i++)
            tracker->uncovered_work_ticks -= add_span(tracker, &spans[i]);
        return;
    }
    const uint64_t end_ticks = tracker->bounds.end_ticks;
    for (size_t i = 0; i < span_count; i++)
        if (KT_UNLIKELY(spans[i].duration_ticks > end_ticks - spans[i].start_ticks))
            carry_span(tracker, &spans[i]);
}

void kt_stall_tracker_end_frame(kt_stall_tracker *tracker, kt_stall *stall) {
    close_gap(tracker);
    tracker->cause_table.untimed_ticks += tracker->uncovered_work_ticks;
    tracker->cause_table.render_ticks = tracker->frame->render_ticks;
    *stall =
        (kt_stall){.ticks = tracker->is_rebuilt ? KT_ABSENT : get_stall_ticks(tracker),
                   .work_ticks = tracker->stall.work_ticks,
                   .gap_busy_ticks = tracker->stall.gap_busy_ticks + tracker->longest_period_ticks,
                   .frame_count = tracker->stall.frame_count};
    if (!is_cause_required(tracker))
        return;
    stall->cause = tracker->longest_period_cause;
    select_largest_cause(&tracker->cause_table, &stall->cause);
}

#include "report/query/frame_text.h"

#include "index/frame_table.h"
#include "io/escape.h"
#include "render/text_table.h"
#include "render/truncation.h"
#include "render/units.h"
#include "report/query/verdict_text.h"
#include "timeline/stall.h"

#include <inttypes.h>

static constexpr size_t MAX_SPAN_ROWS = 40;
/* Other tracks do not cause the stall, so they must not displace the main track's spans. */
static constexpr size_t MAX_OTHER_TRACK_ROWS = 8;
/* These keep the table of spans within about 120 columns. A name's width includes its indent. */
static constexpr size_t MAX_SPAN_NAME_WIDTH = 56;
static constexpr size_t MAX_TRACK_NAME_WIDTH = 20;
static constexpr size_t MAX_ORIGIN_WIDTH = 18;
static constexpr size_t MAX_LIST_ITEMS = 12;
static constexpr size_t MAX_INDENT_DEPTH = 14;

typedef struct frame_writer {
    kt_styled_output styled;
    const kt_recording *recording;
    const kt_frame_detail *frame;
    const kt_span_row *cause_span; /* Null if the cause is no span, or is in an earlier frame. */
} frame_writer;

static bool has_cause_span(const kt_recording *recording, const kt_frame_detail *frame) {
    return frame->cause.is_span && kt_is_cause_relevant(frame) && kt_recording_has_clock(recording);
}

const kt_span_row *kt_frame_detail_find_cause_span(const kt_recording *recording,
                                                   const kt_frame_detail *frame) {
    for (size_t i = 0; has_cause_span(recording, frame) && i < frame->row.span_count; i++)
        if (frame->row.spans[i].id == frame->cause.span_id && frame->row.spans[i].on_main)
            return &frame->row.spans[i];
    return nullptr;
}

static void write_time(const frame_writer *writer, const char *prefix, uint64_t ticks) {
    kt_output_write_string(writer->styled.output, prefix);
    kt_write_duration(writer->styled.output, ticks, writer->recording->ticks_per_us);
}

static void write_timing_line(const frame_writer *writer) {
    const kt_frame_detail *frame = writer->frame;
    const kt_frame_row *row = &frame->row;
    const kt_recording *recording = writer->recording;
    kt_output *output = writer->styled.output;
    kt_output_write_string(output, "\nat ");
    kt_write_timestamp(output, row->begin_us, recording->ticks_per_us);
    write_time(writer, " after a gap of ", row->gap_us);
    if (row->end_us != KT_ABSENT) {
        write_time(writer, " · work ",
                   kt_frame_get_partial_work_ticks(kt_recording_get_frame(recording, row->index)));
        if (recording->budget_ticks != KT_ABSENT)
            write_time(writer, " of ", recording->budget_ticks);
    }
    if (frame->lost_ticks && frame->stall_ticks != row->work_us)
        write_time(writer, " · stall ", frame->stall_ticks);
    if (row->end_us != KT_ABSENT && (row->nodes || recording->is_from_kui_recorder))
        kt_output_printf(output, " · %" PRIu32 " node%s", row->nodes,
                         kt_get_plural_suffix(row->nodes));
    if (row->change == KT_UNCHANGED)
        kt_output_write_string(output, " · unchanged");
}

/* Writes a phase unless it is absent or 0, and updates `*separator` for the next. */
static void write_phase(const frame_writer *writer, const char **separator, const char *name,
                        uint64_t ticks) {
    if (!ticks || ticks == KT_ABSENT)
        return;
    kt_output_printf(writer->styled.output, "%s%s %.2f", *separator, name,
                     kt_convert_to_ms((double)ticks, writer->recording->ticks_per_us));
    *separator = ", ";
}

static void write_phases(const frame_writer *writer) {
    const kt_frame_row *row = &writer->frame->row;
    const char *separator = "\nphases (ms): ";
    bool has_span_phases = writer->recording->is_from_kui_recorder;
    for (kt_phase phase = 0; row->end_us != KT_ABSENT && phase < KT_PHASE_COUNT; phase++) {
        if (phase == KT_PHASE_RENDER && has_span_phases)
            write_phase(writer, &separator, "no phase", writer->frame->unphased_ticks);
        write_phase(writer, &separator, kt_phase_name(phase), row->phase_us[phase]);
        has_span_phases |= row->phase_us[phase] > 0;
    }
}

static void write_causes_and_counters(kt_output *output, const kt_frame_row *row) {
    for (size_t i = 0; i < row->cause_count; i++) {
        kt_output_write_string(output, i ? ", " : "\ncauses: ");
        kt_write_name(output, row->causes[i]);
    }
    for (size_t i = 0; i < row->counter_count; i++) {
        kt_output_write_string(output, i ? ", " : "\ncounters: ");
        kt_write_name(output, row->counters[i].name);
        kt_output_printf(output, " %" PRId64, row->counters[i].count);
    }
    kt_output_write_char(output, '\n');
}

static void write_input_path(const frame_writer *writer) {
    const kt_frame_row *row = &writer->frame->row;
    kt_output *output = writer->styled.output;
    if (row->path.total_us == KT_ABSENT)
        return;
    kt_styled_output_printf(writer->styled, KT_TEXT_STYLE_BOLD, "\ninput to %s",
                            row->work_us != KT_ABSENT ? "screen" : "frame");
    kt_output_write_string(output, " (");
    kt_write_name(output, row->path.input);
    write_time(writer, "): ", row->path.total_us);
    kt_output_write_char(output, '\n');
    kt_text_table table;
    kt_text_table_init(&table, "lr");
    for (size_t i = 0; i < row->path.leg_count; i++) {
        kt_text_table_printf(&table, "%s", row->path.legs[i].what);
        kt_text_table_add_duration(&table, row->path.legs[i].us, writer->recording->ticks_per_us);
    }
    kt_text_table_finish(&table, writer->styled, "  ");
}

/* Selects the longest spans of the main track, or of all other tracks. */
typedef struct span_cutoff {
    uint64_t duration_ticks;    /* Of the longest span that is not shown. */
    size_t remaining_tie_count; /* How many more spans of exactly that duration are shown. */
} span_cutoff;

static span_cutoff find_cutoff(const kt_frame_row *row, bool is_main_track, size_t row_count) {
    uint64_t longest[MAX_SPAN_ROWS + 1] = {};
    for (size_t i = 0; i < row->span_count; i++) {
        uint64_t duration_ticks = row->spans[i].duration_us;
        size_t rank = row_count;
        if (row->spans[i].on_main != is_main_track || duration_ticks <= longest[rank])
            continue;
        for (; rank && longest[rank - 1] < duration_ticks; rank--)
            longest[rank] = longest[rank - 1];
        longest[rank] = duration_ticks;
    }
    span_cutoff cutoff = {.duration_ticks = longest[row_count]};
    for (size_t rank = 0; rank < row_count; rank++)
        cutoff.remaining_tie_count += longest[rank] == cutoff.duration_ticks;
    return cutoff;
}

/* Returns whether a span of `duration_ticks` is shown, and counts it if it is a tie. */
static bool apply_cutoff(span_cutoff *cutoff, uint64_t duration_ticks) {
    bool is_shown_tie = duration_ticks == cutoff->duration_ticks && cutoff->remaining_tie_count;
    cutoff->remaining_tie_count -= is_shown_tie;
    return is_shown_tie || duration_ticks > cutoff->duration_ticks;
}

static void add_span_row(const frame_writer *writer, kt_text_table *table,
                         const kt_span_row *span) {
    uint32_t ticks_per_us = writer->recording->ticks_per_us;
    bool is_cause = span == writer->cause_span;
    kt_output *name = kt_text_table_begin_cell(
        table, is_cause ? kt_get_frame_label(writer->recording, writer->frame).style
                        : KT_TEXT_STYLE_PLAIN);
    size_t indent = 2 * kt_min(span->depth, MAX_INDENT_DEPTH);
    bool has_track_name = !span->on_main && !span->depth;
    size_t track_width = has_track_name ? MAX_TRACK_NAME_WIDTH + strlen(" (on )") : 0;
    kt_output_write_repeated(name, ' ', indent);
    kt_write_shortened_text(name, span->name, MAX_SPAN_NAME_WIDTH - indent - track_width);
    if (has_track_name) {
        kt_output_write_string(name, " (on ");
        kt_write_shortened_text(name, span->track, MAX_TRACK_NAME_WIDTH);
        kt_output_write_char(name, ')');
    }
    kt_output_write_string(name, span->cut ? " (cut)" : "");
    kt_write_shortened_text(kt_text_table_begin_cell(table, KT_TEXT_STYLE_PLAIN), span->origin,
                            MAX_ORIGIN_WIDTH);
    double offset_ticks = (double)span->start_us - (double)writer->frame->row.begin_us;
    kt_text_table_printf(table, "%+.3f", kt_convert_to_ms(offset_ticks, ticks_per_us));
    kt_text_table_add_duration(table, span->duration_us, ticks_per_us);
    kt_text_table_add_duration(table, span->self_us, ticks_per_us);
    kt_text_table_add_u64(table, span->id);
    kt_text_table_printf(table, "%s", is_cause ? "◀" : "");
}

static void write_omitted_spans(const frame_writer *writer, size_t count, const char *location,
                                uint64_t max_duration_ticks) {
    if (!count)
        return;
    kt_styled_output_set_style(writer->styled, KT_TEXT_STYLE_DIM);
    kt_output_printf(writer->styled.output, "%zu more%s", count, location);
    write_time(writer, " of at most ", max_duration_ticks);
    kt_output_write_string(writer->styled.output, " each omitted; --json has all\n");
    kt_styled_output_set_style(writer->styled, KT_TEXT_STYLE_PLAIN);
}

/* Shows the longest spans and the cause, in tree order. */
static void write_spans(const frame_writer *writer) {
    const kt_frame_row *row = &writer->frame->row;
    size_t main_count = 0;
    for (size_t i = 0; i < row->span_count; i++)
        main_count += row->spans[i].on_main;
    size_t other_row_count =
        kt_min(row->span_count - main_count, main_count ? MAX_OTHER_TRACK_ROWS : MAX_SPAN_ROWS);
    span_cutoff main_cutoff = find_cutoff(row, true, MAX_SPAN_ROWS - other_row_count);
    span_cutoff other_cutoff = find_cutoff(row, false, other_row_count);
    kt_text_table table;
    kt_text_table_init(&table, "llrrrrl");
    kt_text_table_add_headings(&table, "span|origin|start|total|self|id|");
    size_t omitted_counts[2] = {}; /* On other tracks, and on the main track. */
    for (size_t i = 0; i < row->span_count; i++) {
        const kt_span_row *span = &row->spans[i];
        if (apply_cutoff(span->on_main ? &main_cutoff : &other_cutoff, span->duration_us) ||
            span == writer->cause_span)
            add_span_row(writer, &table, span);
        else
            omitted_counts[span->on_main]++;
    }
    kt_output_write_char(writer->styled.output, '\n');
    kt_text_table_finish(&table, writer->styled, "");
    write_omitted_spans(writer, omitted_counts[true], "", main_cutoff.duration_ticks);
    write_omitted_spans(writer, omitted_counts[false], " on other tracks",
                        other_cutoff.duration_ticks);
}

/* Starts the line of item `index` of `count`, after `title` if it is the first. Returns false at
 * the end of the list, or after writing how many items are omitted. */
static bool begin_list_item(kt_styled_output styled, const char *title, size_t index,
                            size_t count) {
    if (index == count)
        return false;
    if (!index)
        kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "\n%s\n", title);
    kt_output_write_string(styled.output, "  ");
    if (index == MAX_LIST_ITEMS)
        kt_styled_output_printf(styled, KT_TEXT_STYLE_DIM, "and %zu more\n", count - index);
    return index < MAX_LIST_ITEMS;
}

/* Writes "NAME: VALUE (COMMENT)", without the parts that are empty. */
static void write_list_item(kt_output *output, kt_text name, kt_text value, kt_text comment) {
    kt_output_write_terminal_text(output, name);
    kt_output_write_string(output, value.size ? ": " : "");
    kt_output_write_terminal_text(output, value);
    kt_output_write_string(output, comment.size ? " (" : "");
    kt_output_write_terminal_text(output, comment);
    kt_output_write_string(output, comment.size ? ")\n" : "\n");
}

static void write_lists(kt_styled_output styled, const kt_frame_row *row) {
    const kt_text empty = {};
    for (size_t i = 0; begin_list_item(styled, "held by", i, row->holder_count); i++)
        write_list_item(styled.output, row->holders[i].what, row->holders[i].who, empty);
    for (size_t i = 0; begin_list_item(styled, "drawn fresh", i, row->fresh_count); i++)
        write_list_item(styled.output, row->fresh[i].component, row->fresh[i].answer,
                        row->fresh[i].why);
    for (size_t i = 0; begin_list_item(styled, "notes", i, row->note_count); i++)
        write_list_item(styled.output, row->notes[i], empty, empty);
}

static kt_next_command suggest_next_command(const kt_recording *recording,
                                            const kt_frame_detail *frame) {
    uint64_t number = frame->row.frame;
    size_t presenting_index = kt_find_presenting_frame(recording, frame->row.index);
    if (presenting_index != frame->row.index)
        return kt_make_next_command("frame", " %" PRIu64,
                                    kt_recording_get_frame(recording, presenting_index)->number);
    bool is_burn = frame->row.verdict.kind == KT_VERDICT_BURN && !frame->lost_ticks;
    if (!is_burn && has_cause_span(recording, frame))
        return kt_make_next_command("span", " %" PRIu32, frame->cause.span_id);
    return kt_make_next_command(is_burn ? "burns" : "dump", " --frames %" PRIu64 ":%" PRIu64,
                                number, number);
}

kt_next_command kt_write_frame_detail_text(kt_styled_output styled, const kt_recording *recording,
                                           const kt_frame_detail *frame) {
    const frame_writer writer = {styled, recording, frame,
                                 kt_frame_detail_find_cause_span(recording, frame)};
    kt_write_frame_headline(styled, recording, frame);
    kt_output_write_char(styled.output, '\n');
    if (frame->row.overflowed)
        kt_styled_output_printf(
            styled, KT_TEXT_STYLE_WARNING,
            "It has no emit span, so it probably overflowed the recorder: its last spans\n"
            "are missing, and its phases are too low.\n");
    write_timing_line(&writer);
    write_phases(&writer);
    write_causes_and_counters(styled.output, &frame->row);
    write_input_path(&writer);
    if (frame->row.span_count)
        write_spans(&writer);
    if (frame->lost_ticks && has_cause_span(recording, frame) && !writer.cause_span &&
        !recording->has_track_filter)
        kt_output_printf(styled.output,
                         "\nThe cause, span %" PRIu32 ", began in an earlier frame.\n",
                         frame->cause.span_id);
    write_lists(styled, &frame->row);
    return suggest_next_command(recording, frame);
}

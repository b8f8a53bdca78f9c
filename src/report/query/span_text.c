#include "report/query/span_text.h"

#include "index/recording.h"
#include "io/escape.h"
#include "render/table_writer.h"
#include "render/text_table.h"
#include "render/truncation.h"
#include "render/units.h"

#include <inttypes.h>

static constexpr size_t MAX_ANCESTORS = 12;
static constexpr size_t MAX_CHILDREN = 20;

/* Adds a row with `label`, and returns the output for its value. */
static kt_output *begin_field(kt_text_table *table, const char *label) {
    kt_output_write_string(kt_text_table_begin_cell(table, KT_TEXT_STYLE_DIM), label);
    return kt_text_table_begin_cell(table, KT_TEXT_STYLE_PLAIN);
}

static void write_durations(kt_output *output, const kt_span_row *span,
                            const kt_recording *recording) {
    kt_write_duration(output, span->duration_us, recording->ticks_per_us);
    kt_output_write_string(output, " · self ");
    kt_write_duration(output, span->self_us, recording->ticks_per_us);
    if (span->cpu_us != KT_ABSENT) {
        kt_output_write_string(output, " · CPU ");
        kt_write_duration(output, span->cpu_us, recording->ticks_per_us);
    }
    if (span->cut)
        kt_output_write_string(output, recording->is_from_kui_recorder
                                           ? " · cut at its frame's end"
                                           : " · its end was not recorded");
}

static void write_ancestors(kt_output *output, const kt_span_detail *detail) {
    size_t depth = detail->span.depth;
    if (!depth)
        kt_output_printf(output, "span %" PRIu32 ", which is missing or on another track",
                         detail->span.parent);
    if (depth > MAX_ANCESTORS)
        kt_output_printf(output, "%zu more › ", depth - MAX_ANCESTORS);
    for (size_t i = kt_min(depth, MAX_ANCESTORS); i--;) {
        kt_write_name(output, detail->ancestors[i].name);
        kt_output_printf(output, " (%" PRIu32 ")%s", detail->ancestors[i].id, i ? " › " : "");
    }
}

static void write_fields(kt_styled_output styled, const kt_query_result *result) {
    const kt_span_detail *detail = result->base.span;
    const kt_span_row *span = &detail->span;
    uint32_t ticks_per_us = result->recording->ticks_per_us;
    kt_text_table table;
    kt_text_table_init(&table, "ll");
    write_durations(begin_field(&table, "took"), span, result->recording);
    kt_output *start = begin_field(&table, "at");
    kt_output_write_fixed(start, kt_convert_to_seconds((double)span->start_us, ticks_per_us),
                          span->start_us % ticks_per_us ? 9 : 6, " s");
    if (detail->owned)
        kt_output_printf(start, " in frame %" PRIu64, detail->frame);
    kt_output_write_terminal_text(begin_field(&table, "origin"), span->origin);
    kt_output_write_terminal_text(begin_field(&table, "track"), span->track);
    if (span->parent)
        write_ancestors(begin_field(&table, "inside"), detail);
    if (span->node)
        kt_output_write_hex64(begin_field(&table, "node"), span->node);
    if (detail->paired) {
        kt_output_write_terminal_text(begin_field(&table, "recorded as"), span->recorded_name);
        kt_output *placement = begin_field(&table, "placed");
        kt_output_write_terminal_text(placement, detail->placement.answer);
        kt_output_write_string(placement, detail->placement.why.size ? ": " : "");
        kt_output_write_terminal_text(placement, detail->placement.why);
    }
    kt_text_table_finish(&table, styled, "  ");
}

static void write_child_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_query_result *result = context;
    const kt_span_row *child = &result->base.span->children[index];
    kt_row_write_text(row, child->name);
    kt_row_write_text(row, child->origin);
    kt_row_write_duration(row, child->duration_us, result->recording->ticks_per_us);
    kt_row_write_u64(row, child->id);
}

static void write_children(kt_styled_output styled, const kt_query_result *result) {
    static const kt_table_column columns[] = {{nullptr, "child", 'l'},
                                              {nullptr, "origin", 'l'},
                                              {nullptr, "total", 'r'},
                                              {nullptr, "id", 'r'},
                                              {}};
    static const kt_table_schema schema = {.columns = columns, .write_row = write_child_row};
    size_t child_count = result->base.span->child_count;
    if (!child_count)
        return;
    kt_output_write_char(styled.output, '\n');
    kt_write_table(styled, KT_REPORT_FORMAT_TEXT, &schema, result,
                   kt_min(child_count, MAX_CHILDREN));
    if (child_count > MAX_CHILDREN)
        kt_styled_output_printf(styled, KT_TEXT_STYLE_DIM, "and %zu more\n",
                                child_count - MAX_CHILDREN);
}

kt_next_command kt_write_span_text(kt_styled_output styled, const kt_query_result *result) {
    const kt_span_row *span = &result->base.span->span;
    kt_styled_output_set_style(styled, KT_TEXT_STYLE_BOLD);
    kt_output_printf(styled.output, "Span %" PRIu32 ": ", span->id);
    kt_output_write_terminal_text(styled.output, span->name);
    kt_styled_output_set_style(styled, KT_TEXT_STYLE_PLAIN);
    kt_output_write_char(styled.output, '\n');
    write_fields(styled, result);
    write_children(styled, result);
    return kt_make_next_command("view", " --span %" PRIu32, span->id);
}

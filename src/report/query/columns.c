#include "report/query/columns.h"

#include "format/metadata.h"
#include "query/frame_list.h"
#include "render/units.h"
#include "report/query/row_json.h"
#include "report/query/verdict_text.h"

#include <inttypes.h>
#include <math.h>

/* A cell's list of causes, holders or reasons ends after this many bytes, or items in text. */
static constexpr size_t MAX_LIST_SIZE = 1 << 20;
static constexpr size_t MAX_TEXT_LIST_ITEMS = 2;

/* A row that is formatted in parallel is buffered completely, and may repeat a name many times. */
static constexpr size_t MAX_BUFFERED_NAME_SIZE = 512;

static size_t get_max_list_items(const kt_row_writer *row) {
    return row->format == KT_REPORT_FORMAT_TEXT ? MAX_TEXT_LIST_ITEMS : SIZE_MAX;
}

/* Starts item `index` of a list of `count`. Returns false at the end of the list, after writing the
 * number of items that exceed a limit. */
static bool begin_list_item(kt_output *output, size_t index, size_t count, size_t max_count) {
    if (index == count)
        return false;
    if (index == max_count || kt_output_get_size(output) > MAX_LIST_SIZE) {
        kt_output_printf(output, " and %zu more", count - index);
        return false;
    }
    kt_output_write_string(output, index ? ", " : "");
    return true;
}

void kt_format_count_list(kt_output *output, const kt_count_row *rows, size_t count,
                          size_t max_count) {
    for (size_t i = 0; begin_list_item(output, i, count, max_count); i++) {
        kt_output_write_text(output, rows[i].name);
        kt_output_printf(output, " ×%" PRId64, rows[i].count);
    }
}

void kt_format_holder_list(kt_output *output, const kt_holder_row *rows, size_t count,
                           size_t max_count) {
    for (size_t i = 0; begin_list_item(output, i, count, max_count); i++) {
        kt_output_write_text(output, rows[i].what);
        kt_output_write_char(output, ' ');
        kt_output_write_text(output, rows[i].who);
        kt_output_printf(output, " ×%" PRIu64, rows[i].frames);
    }
}

void kt_row_write_diagnosis(kt_row_writer *row, const kt_recording *recording,
                            const kt_frame_detail *frame) {
    kt_frame_label label = kt_get_frame_label(recording, frame);
    const char *verdict_name = kt_verdict_name(frame->row.verdict.kind);
    bool is_text = row->format == KT_REPORT_FORMAT_TEXT;
    row->next_style = label.style;
    if (is_text && label.is_hitch) {
        /* The verdict stays visible, because --verdict selects by it. */
        kt_output_printf(&row->text_buffer, "%s (hitch)", verdict_name ? verdict_name : "-");
        kt_row_write_text_buffer(row);
    } else {
        kt_row_write_string(row, is_text ? label.name : verdict_name);
    }
    kt_format_frame_cause(&row->text_buffer, recording, frame);
    kt_row_write_text_buffer(row);
}

/* In CSV, the stall and its cause follow the columns of earlier versions. */
static const kt_table_column frame_columns[] = {
    {"frame", "frame", 'r'},     {"index", nullptr, 'r'},       {"begin", "at", 'r'},
    {"finish", nullptr, 'r'},    {"gap", nullptr, 'r'},         {"work", "work", 'r'},
    {nullptr, "stall", 'r'},     {"latency", "latency", 'r'},   {"nodes", nullptr, 'r'},
    {"unchanged", nullptr, 'l'}, {"overflowed", nullptr, 'l'},  {"handler", nullptr, 'r'},
    {"build", nullptr, 'r'},     {"devtools", nullptr, 'r'},    {"layout", nullptr, 'r'},
    {"emit", nullptr, 'r'},      {"render", nullptr, 'r'},      {"vsync wait", nullptr, 'r'},
    {"causes", nullptr, 'l'},    {"verdict", "verdict", 'l'},   {"why", "why", 'l'},
    {"stall", nullptr, 'r'},     {"stall_cause", nullptr, 'l'}, {}};

static void write_frame_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_query_result *result = ((const kt_result_table *)context)->result;
    uint32_t ticks_per_us = result->recording->ticks_per_us;
    kt_frame_detail detail = kt_frame_list_get(&result->frame_list, index);
    if (row->format == KT_REPORT_FORMAT_JSON) {
        kt_json_write_frame(row->json, result->recording, &detail);
        return;
    }
    const kt_frame_row *frame = &detail.row;
    kt_row_write_u64(row, frame->frame);
    kt_row_write_u64(row, frame->index);
    kt_row_write_timestamp(row, frame->begin_us, ticks_per_us);
    kt_row_write_timestamp(row, frame->end_us, ticks_per_us);
    kt_row_write_duration(row, frame->gap_us, ticks_per_us);
    kt_row_write_duration(row, frame->work_us, ticks_per_us);
    kt_row_write_duration(row, detail.stall_ticks, ticks_per_us);
    kt_row_write_duration(row, frame->path.total_us, ticks_per_us);
    kt_row_write_u64(row, frame->nodes);
    if (frame->change == KT_CHANGE_UNKNOWN)
        kt_row_write_null(row);
    else
        kt_row_write_bool(row, frame->change == KT_UNCHANGED);
    kt_row_write_bool(row, frame->overflowed);
    for (size_t phase = 0; phase < KT_PHASE_COUNT; phase++)
        kt_row_write_duration(row, frame->phase_us[phase], ticks_per_us);
    for (size_t i = 0;
         begin_list_item(&row->text_buffer, i, frame->cause_count, get_max_list_items(row)); i++)
        kt_output_write_text(&row->text_buffer, frame->causes[i]);
    kt_row_write_text_buffer(row);
    kt_row_write_diagnosis(row, result->recording, &detail);
    kt_row_write_duration(row, detail.stall_ticks, ticks_per_us);
    kt_row_write_text(row, detail.cause.name);
}

/* clang-format off */
#define GROUP_VALUE_COLUMNS                                                                        \
    {"calls", "calls", 'r'}, {"total", "total", 'r'}, {"self", "self", 'r'},                       \
    {"cpu", nullptr, 'r'}, {"per_frame", nullptr, 'r'}, {"self_per_frame", "self/frame", 'r'},     \
    {"calls_per_frame", nullptr, 'r'}, {"worst", "worst", 'r'}, {"example_id", "worst's id", 'r'}
/* clang-format on */

static const kt_table_column span_columns[] = {
    {"name", "span", 'l'}, {"origin", "origin", 'l'}, GROUP_VALUE_COLUMNS, {}};
static const kt_table_column origin_columns[] = {
    {nullptr, nullptr, 'l'}, {"origin", "origin", 'l'}, GROUP_VALUE_COLUMNS, {}};
static const kt_table_column track_columns[] = {
    {"track", "track", 'l'}, {nullptr, nullptr, 'l'}, GROUP_VALUE_COLUMNS, {}};

static void write_group_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_result_table *table = context;
    const kt_group_row *group = (const kt_group_row *)table->rows + index;
    uint32_t ticks_per_us = table->result->recording->ticks_per_us;
    size_t selected_count = table->result->base.extent.frame_count;
    double frame_count = selected_count ? (double)selected_count : NAN;
    double total_ms = kt_convert_to_ms((double)group->total_us, ticks_per_us);
    double self_ms = kt_convert_to_ms((double)group->self_us, ticks_per_us);
    kt_row_write_text(row, group->name);
    kt_row_write_text(row, group->origin);
    kt_row_write_u64(row, group->calls);
    kt_row_write_duration(row, group->total_us, ticks_per_us);
    kt_row_write_duration(row, group->self_us, ticks_per_us);
    kt_row_write_duration(row, group->cpu_us, ticks_per_us);
    kt_row_write_double(row, total_ms / frame_count, 3, " ms");
    kt_row_write_double(row, self_ms / frame_count, 3, " ms");
    kt_row_write_double(row, (double)group->calls / frame_count, 2, "");
    kt_row_write_duration(row, group->worst_us, ticks_per_us);
    kt_row_write_u64(row, group->example_id);
}

static const kt_table_column series_columns[] = {
    {"name", "name", 'l'},       {"kind", "kind", 'l'},
    {"avg", "avg a frame", 'r'}, {"max", "max", 'r'},
    {"last", "last", 'r'},       {"least", "least", 'r'},
    {"most", "most", 'r'},       {}};

static void write_series_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_result_table *table = context;
    const kt_series_row *series = (const kt_series_row *)table->rows + index;
    kt_row_write_text(row, series->name);
    kt_row_write_string(row, series->is_gauge ? "gauge" : "counter");
    kt_row_write_double(row, series->avg, 2, "");
    if (series->is_gauge)
        kt_row_write_null(row);
    else
        kt_row_write_i64(row, series->max);
    kt_row_write_double(row, series->last, -1, "");
    kt_row_write_double(row, series->least, -1, "");
    kt_row_write_double(row, series->most, -1, "");
}

static const kt_table_column mark_columns[] = {
    {"at", "at", 'r'}, {"track", "track", 'l'}, {"name", "mark", 'l'}, {}};

static void write_mark_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_result_table *table = context;
    const kt_mark_row *mark = (const kt_mark_row *)table->rows + index;
    kt_row_write_timestamp(row, mark->at_us, table->result->recording->ticks_per_us);
    kt_row_write_text(row, mark->track);
    kt_row_write_text(row, mark->name);
}

static const kt_table_column burn_columns[] = {
    {"first_frame", "first", 'r'},   {"last_frame", "last", 'r'},   {"frames", "frames", 'r'},
    {"unchanged", "unchanged", 'r'}, {"begin", "at", 'r'},          {"length", "length", 'r'},
    {"cost", "cost", 'r'},           {"input", "after input", 'l'}, {"input_at", nullptr, 'r'},
    {"causes", "causes", 'l'},       {"holders", "held by", 'l'},   {}};

static void write_burn_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_result_table *table = context;
    const kt_burn_row *burn = (const kt_burn_row *)table->rows + index;
    uint32_t ticks_per_us = table->result->recording->ticks_per_us;
    kt_row_write_u64(row, burn->first_frame);
    kt_row_write_u64(row, burn->last_frame);
    kt_row_write_u64(row, burn->frames);
    kt_row_write_u64(row, burn->unchanged);
    kt_row_write_timestamp(row, burn->begin_us, ticks_per_us);
    kt_row_write_timestamp(row, burn->length_us, ticks_per_us);
    kt_row_write_duration(row, burn->cost_us, ticks_per_us);
    kt_row_write_text(row, burn->input);
    kt_row_write_timestamp(row, burn->input_us, ticks_per_us);
    if (row->format == KT_REPORT_FORMAT_JSON) {
        kt_json_write_burn_details(row->json, burn);
        return;
    }
    size_t max_count = get_max_list_items(row);
    kt_format_count_list(&row->text_buffer, burn->causes, burn->cause_count, max_count);
    kt_row_write_text_buffer(row);
    kt_format_holder_list(&row->text_buffer, burn->holders, burn->holder_count, max_count);
    kt_row_write_text_buffer(row);
}

static const kt_table_column component_columns[] = {{"name", "component", 'l'},
                                                    {"placed", "placed", 'r'},
                                                    {"replayed", "replayed", 'r'},
                                                    {"fresh", "fresh", 'r'},
                                                    {"total", "total", 'r'},
                                                    {"reasons", "drawn fresh for", 'l'},
                                                    {}};

static void write_component_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_result_table *table = context;
    const kt_component_row *component = (const kt_component_row *)table->rows + index;
    kt_row_write_text(row, component->name);
    if (table->result->recording->is_imported) {
        /* An export omits replayed placements, so both counts are unknown. */
        kt_row_write_null(row);
        kt_row_write_null(row);
    } else {
        kt_row_write_u64(row, component->placed);
        kt_row_write_u64(row, component->replayed);
    }
    kt_row_write_u64(row, component->fresh);
    kt_row_write_duration(row, component->total_us, table->result->recording->ticks_per_us);
    if (row->format == KT_REPORT_FORMAT_JSON) {
        kt_json_write_count_rows(row->json, "reasons", component->reasons, component->reason_count);
        return;
    }
    kt_format_count_list(&row->text_buffer, component->reasons, component->reason_count,
                         get_max_list_items(row));
    kt_row_write_text_buffer(row);
}

static const kt_table_column hitch_columns[] = {
    {"cause", "cause", 'l'},       {"frames", "frames", 'r'},        {"lost", "lost", 'r'},
    {"worst", "worst stall", 'r'}, {"worst_frame", "in frame", 'r'}, {}};

static void write_hitch_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_result_table *table = context;
    const kt_hitch_row *hitch = (const kt_hitch_row *)table->rows + index;
    uint32_t ticks_per_us = table->result->recording->ticks_per_us;
    kt_row_write_text(row, hitch->cause);
    kt_row_write_u64(row, hitch->frames);
    kt_row_write_duration(row, hitch->lost_us, ticks_per_us);
    kt_row_write_duration(row, hitch->worst_us, ticks_per_us);
    kt_row_write_u64(row, hitch->worst_frame);
}

static bool has_long_name(const kt_metadata *metadata) {
    for (size_t i = 0; i < metadata->texts.count; i++)
        if (kt_string_table_get(&metadata->texts, i).size > MAX_BUFFERED_NAME_SIZE)
            return true;
    return false;
}

/* Omits the column `key` from text. */
static void hide_column(kt_table_schema *schema, const char *key) {
    for (size_t i = 0; schema->columns && schema->columns[i].alignment; i++)
        if (schema->columns[i].key && !strcmp(schema->columns[i].key, key))
            schema->hidden_column_mask |= 1U << i;
}

kt_result_table kt_make_result_table(const kt_query_result *result, kt_question question,
                                     const void *rows, size_t row_count) {
    static const kt_table_schema schemas[] = {
        [KT_ASK_FRAMES] = {.columns = frame_columns, .write_row = write_frame_row},
        [KT_ASK_SPANS] = {.columns = span_columns, .write_row = write_group_row},
        [KT_ASK_COUNTERS] = {.columns = series_columns, .write_row = write_series_row},
        [KT_ASK_MARKS] = {.columns = mark_columns, .write_row = write_mark_row},
        [KT_ASK_BURNS] = {.columns = burn_columns, .write_row = write_burn_row},
        [KT_ASK_COMPONENTS] = {.columns = component_columns, .write_row = write_component_row},
        [KT_ASK_HITCHES] = {.columns = hitch_columns, .write_row = write_hitch_row},
        [KT_ASK_TRACKS] = {.columns = track_columns, .write_row = write_group_row}};
    kt_result_table table = {schemas[question], result, rows, row_count};
    if (question == KT_ASK_FRAMES && !has_long_name(&result->recording->metadata))
        table.schema.thread_pool = result->recording->thread_pool;
    if (result->base.query.question == KT_ASK_SPANS && result->base.query.by_origin)
        table.schema.columns = origin_columns;
    if (question == KT_ASK_TRACKS) /* It counts a nested span once more for each ancestor. */
        hide_column(&table.schema, "total");
    if (!result->recording->inputs.count)
        hide_column(&table.schema, "latency");
    if (!result->base.recording.frame_count) {
        hide_column(&table.schema, "self_per_frame");
        hide_column(&table.schema, "avg");
        hide_column(&table.schema, "max");
    }
    return table;
}

kt_result_table kt_get_result_table(const kt_query_result *result) {
    /* Every member of the union points to the rows. */
    const void *rows = result->base.groups;
    return kt_make_result_table(result, result->base.query.question, rows, result->base.count);
}

void kt_write_result_table(kt_styled_output styled, kt_report_format format,
                           const kt_result_table *table) {
    kt_write_table(styled, format, &table->schema, table, table->row_count);
}

void kt_json_add_result_table(kt_json parent, const char *key, const kt_result_table *table) {
    kt_json_add_table(parent, key, &table->schema, table, table->row_count);
}

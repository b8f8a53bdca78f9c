#include "report/function_list.h"

#include "analysis/span_filter.h"
#include "base/memory.h"
#include "calltree/weights.h"
#include "io/escape.h"
#include "io/json_writer.h"
#include "report/query/json_envelope.h"
#include "report/query/selection_text.h"
#include "report/tree/weight_format.h"

/* Orders by `key` alone, ascending; equal self weights are ordered by total. */
static int compare_keys(const kt_tree *tree, kt_sort_key key, const kt_function_row *left,
                        const kt_function_row *right) {
    if (key == KT_BY_NAME)
        return kt_tree_compare_labels(tree, left->label_index, right->label_index);
    if (key == KT_BY_SELF && left->self != right->self)
        return KT_COMPARE(left->self, right->self);
    return KT_COMPARE(left->total, right->total);
}

static int compare_rows(const void *left, const void *right, void *context) {
    const kt_function_list *list = context;
    int order = compare_keys(list->tree, list->query->sort, left, right);
    if (!order)
        return compare_keys(list->tree, KT_BY_NAME, left, right);
    return list->query->descending ? -order : order;
}

/* `match_flags` is indexed by name. */
static void filter_rows(kt_function_list *list, uint8_t *match_flags) {
    const kt_span_filter *filter = &list->query->filter;
    for (size_t i = 0; i < filter->hidden_count; i++) {
        uint32_t name_index = kt_string_table_find(&list->tree->strings, filter->hidden[i]);
        if (name_index != KT_NONE)
            match_flags[name_index] = 0;
    }
    size_t count = 0;
    for (size_t i = 0; i < list->rows.count; i++)
        if (list->rows.items[i].total > 0 && match_flags[list->tree->labels.items[i].name_index])
            list->rows.items[count++] = list->rows.items[i];
    list->rows.count = count;
}

static bool select_rows(kt_function_list *list, uint8_t *match_flags, kt_error *error) {
    const kt_string_table *names = &list->tree->strings;
    kt_text substring = list->query->filter.name;
    if (!substring.size)
        memset(match_flags, KT_SPAN_MATCH_NAME, names->count);
    else if (!kt_match_substring(names, substring, match_flags, error))
        return false;
    if (!kt_tree_compute_function_table(list->tree, KT_TREE_AFTER, &list->rows, error))
        return false;
    filter_rows(list, match_flags);
    return true;
}

bool kt_function_list_init(kt_function_list *list, const kt_tree *tree, const kt_query *query,
                           kt_error *error) {
    *list = (kt_function_list){.tree = tree, .query = query};
    uint8_t *match_flags = kt_allocate(tree->strings.count, 1, error);
    if (!match_flags)
        return false;
    bool is_selected = select_rows(list, match_flags, error);
    free(match_flags);
    if (!is_selected)
        return false;
    kt_sort_with_context(list->rows.items, list->rows.count, sizeof *list->rows.items, compare_rows,
                         list);
    list->returned_count = kt_min(list->rows.count, query->limit);
    return true;
}

void kt_function_list_free(kt_function_list *list) {
    KT_VECTOR_FREE(list->rows);
}

static double get_total_weight(const kt_tree *tree) {
    return kt_tree_get_cost(tree, KT_TREE_AFTER, KT_TREE_ROOT).weight.total;
}

/* A rate without a denominator is not finite, and is written as absent. */
static void write_weight(kt_row_writer *row, const kt_tree *tree, double weight) {
    if (row->format != KT_REPORT_FORMAT_TEXT || !isfinite(weight)) {
        kt_row_write_double(row, kt_round_weight(weight), -1, "");
        return;
    }
    row->next_style = weight > 0 ? KT_TEXT_STYLE_PLAIN : KT_TEXT_STYLE_DIM;
    kt_format_weight(&row->text_buffer, &tree->unit, weight, false);
    kt_row_write_text_buffer(row);
}

static void write_share(kt_row_writer *row, const kt_tree *tree, double weight) {
    double share = weight / get_total_weight(tree);
    kt_row_write_double(row, row->format == KT_REPORT_FORMAT_TEXT ? 100 * share : share, 1, "%");
}

static constexpr uint32_t PER_FRAME_COLUMN_MASK = 3U << 5;
static constexpr uint32_t PER_SECOND_COLUMN_MASK = 3U << 7;

/* In text the name comes last, because its length is unbounded. */
static const kt_table_column columns[] = {{"name", nullptr, 'l'},
                                          {"self", "self", 'r'},
                                          {"self_share", "share", 'r'},
                                          {"total", "total", 'r'},
                                          {"total_share", "share", 'r'},
                                          {"self_per_frame", "self/frame", 'r'},
                                          {"per_frame", "total/frame", 'r'},
                                          {"self_per_second", "self/s", 'r'},
                                          {"per_second", "total/s", 'r'},
                                          {nullptr, "function", 'l'},
                                          {}};

static void write_row(kt_row_writer *row, const void *context, size_t row_index) {
    const kt_function_list *list = context;
    const kt_tree *tree = list->tree;
    const kt_tree_input *input = &tree->inputs[KT_TREE_AFTER];
    kt_function_row function = list->rows.items[row_index];
    kt_text name = kt_tree_get_label_name(tree, function.label_index);
    kt_row_write_text(row, name);
    write_weight(row, tree, function.self);
    write_share(row, tree, function.self);
    write_weight(row, tree, function.total);
    write_share(row, tree, function.total);
    write_weight(row, tree, function.self / (double)input->frame_count);
    write_weight(row, tree, function.total / (double)input->frame_count);
    write_weight(row, tree, function.self / kt_tree_input_get_seconds(input));
    write_weight(row, tree, function.total / kt_tree_input_get_seconds(input));
    kt_row_write_text(row, name);
}

static void write_json(const kt_function_list *list, const kt_table_schema *schema,
                       kt_output *output) {
    const kt_tree_input *input = &list->tree->inputs[KT_TREE_AFTER];
    kt_json_writer writer;
    kt_json root = kt_json_begin_object(&writer, output);
    kt_json_add_u64(root, "schema_version", 1);
    kt_json_add_string(root, "operation", "spans");
    kt_json_add_string(root, "input", input->name);
    kt_json_add_string(root, "unit", input->unit.name);
    kt_json_add_string(root, "sample_type",
                       *input->unit.sample_type ? input->unit.sample_type : nullptr);
    kt_json_add_double(root, "total", kt_round_weight(get_total_weight(list->tree)));
    kt_json_add_optional_u64(root, "frames", input->frame_count > 0, input->frame_count);
    kt_json_add_ticks_as_ms(root, "duration",
                            input->duration_ticks ? input->duration_ticks : KT_ABSENT,
                            input->ticks_per_us);
    kt_json_write_row_counts(root, list->query->limit, list->rows.count, list->returned_count);
    kt_json_add_table(root, "data", schema, list, list->returned_count);
    kt_json_end(root);
    kt_output_write_char(output, '\n');
}

static void write_text(const kt_function_list *list, const kt_table_schema *schema,
                       kt_styled_output styled) {
    kt_output heading;
    kt_output_init(&heading);
    kt_output_printf(&heading, "%s: ", list->tree->inputs[KT_TREE_AFTER].name);
    kt_format_tree_input(&heading, list->tree, KT_TREE_AFTER);
    kt_output_write_terminal_text(styled.output, kt_output_get_text(&heading));
    kt_output_propagate_error(styled.output, &heading);
    kt_output_free(&heading);
    kt_output_write_string(styled.output, list->rows.count ? "\n\n" : "\n\nNo function matches.\n");
    if (list->returned_count)
        kt_write_table(styled, KT_REPORT_FORMAT_TEXT, schema, list, list->returned_count);
    kt_write_omitted_count(styled, list->rows.count, list->returned_count);
}

void kt_function_list_write(const kt_function_list *list, kt_styled_output styled,
                            kt_report_format format) {
    const kt_tree_input *input = &list->tree->inputs[KT_TREE_AFTER];
    kt_table_schema schema = {.columns = columns,
                              .write_row = write_row,
                              .hidden_column_mask =
                                  (input->frame_count ? 0 : PER_FRAME_COLUMN_MASK) |
                                  (input->duration_ticks ? 0 : PER_SECOND_COLUMN_MASK)};
    if (format == KT_REPORT_FORMAT_JSON)
        write_json(list, &schema, styled.output);
    else if (format == KT_REPORT_FORMAT_TEXT)
        write_text(list, &schema, styled);
    else
        kt_write_table(styled, format, &schema, list, list->returned_count);
}

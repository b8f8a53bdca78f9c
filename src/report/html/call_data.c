#include "report/html/call_data.h"

#include "calltree/findings.h"
#include "calltree/function_table.h"
#include "calltree/weight_unit.h"
#include "io/json_writer.h"
#include "report/flame/bar.h"
#include "report/flame/layout.h"
#include "report/flame/options.h"
#include "report/flame/palette.h"
#include "report/flame/viewer_data.h"
#include "report/flame/viewer_json.h"
#include "report/tree/finding_format.h"

void kt_html_add_flame_graph(kt_html_document *document, const kt_tree *tree) {
    kt_flame_options styles[] = {kt_flame_get_default_options(), kt_flame_get_default_options()};
    styles[0].title = tree->side_count == 2 ? "Change in the calls" : "Calls";
    styles[0].palette = kt_flame_get_default_palette(tree);
    styles[1].palette = KT_PALETTE_BRANCH;
    styles[1].is_icicle = styles[1].is_inverted = true;
    kt_error error;
    kt_findings findings;
    kt_flame_layout layout = {};
    if (kt_tree_compute_findings(tree, &findings, &error) &&
        kt_flame_layout_compute(tree, &styles[0], &layout, &error))
        kt_flame_add_viewer_data(kt_json_add_object(document->data, "flame"),
                                 &(kt_tree_report){.tree = tree, .findings = &findings}, styles,
                                 KT_ARRAY_LENGTH(styles), &layout);
    else
        kt_output_set_error(document->data.output, &error);
    kt_flame_layout_free(&layout);
    kt_findings_free(&findings);
}

/* Adds SpanTableData of viewer/call_sections.js, and returns its array of rows. */
static kt_json begin_table(kt_html_document *document, const char *title,
                           const kt_weight_unit *unit, size_t omitted_count) {
    kt_json table = kt_json_add_object(document->data, "spans");
    kt_json_add_string(table, "title", title);
    kt_json_add_weight_unit(table, "unit", unit);
    kt_json_add_u64(table, "omittedCount", omitted_count);
    return kt_json_add_array(table, "rows");
}

void kt_html_add_span_table(kt_html_document *document, const kt_query_result *spans) {
    kt_weight_unit unit = kt_weight_unit_from_ticks(spans->recording->ticks_per_us);
    kt_json rows = begin_table(document, "Spans", &unit, spans->base.matched - spans->base.count);
    for (size_t i = 0; i < spans->base.count; i++) {
        const kt_group_row *group = &spans->base.groups[i];
        kt_json row = kt_json_add_object(rows, nullptr);
        kt_json_add_display_text(row, "name", kt_tree_get_display_name(group->name));
        kt_json_add_display_origin(row, "origin", group->origin);
        kt_json_add_double(row, "self", (double)group->self_us);
        kt_json_add_double(row, "total", (double)group->total_us);
        kt_json_add_u64(row, "calls", group->calls);
        kt_json_add_double(row, "worst", (double)group->worst_us);
        kt_json_add_double(row, "cpu", group->cpu_us == KT_ABSENT ? NAN : (double)group->cpu_us);
        kt_json_add_u64(row, "exampleId", group->example_id);
    }
}

static int compare_heaviest_first(const void *left_item, const void *right_item) {
    const kt_function_row *left = left_item, *right = right_item;
    int order = KT_COMPARE(right->self, left->self);
    order = order ? order : KT_COMPARE(right->total, left->total);
    return order ? order : KT_COMPARE(left->label_index, right->label_index);
}

void kt_html_add_function_table(kt_html_document *document, const kt_tree *tree) {
    kt_error error;
    kt_function_table functions;
    if (!kt_tree_compute_function_table(tree, KT_TREE_AFTER, &functions, &error)) {
        kt_output_set_error(document->data.output, &error);
        return;
    }
    size_t function_count = 0;
    for (size_t i = 0; i < functions.count; i++)
        if (functions.items[i].total > 0)
            functions.items[function_count++] = functions.items[i];
    functions.count = function_count;
    KT_VECTOR_SORT(functions, compare_heaviest_first);
    size_t row_count = kt_min(function_count, KT_HTML_MAX_TABLE_ROWS);
    kt_json rows = begin_table(document, "Functions", &tree->unit, function_count - row_count);
    for (size_t i = 0; i < row_count; i++) {
        const kt_function_row *function = &functions.items[i];
        kt_json row = kt_json_add_object(rows, nullptr);
        kt_json_add_display_text(
            row, "name", kt_remove_annotation(kt_tree_get_label_name(tree, function->label_index)));
        kt_json_add_double(row, "self", function->self);
        kt_json_add_double(row, "total", function->total);
    }
    KT_VECTOR_FREE(functions);
}

#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "regression/diff_result.h"
#include "render/styled_output.h"
#include "report/diff/document.h"
#include "report/diff/metric_format.h"
#include "report/diff/row_format.h"
#include "report/diff/writers.h"

/* The headline names at most this many rows of a category. */
static constexpr size_t MAX_NAMED_ROWS = 3;

/* Without `has_all_rows`, a table has at most this many rows of each category but the first. */
static constexpr size_t MAX_LISTED_ROWS = 6;

/* In the order of the table. */
typedef enum row_category : uint8_t {
    CATEGORY_REGRESSED,
    CATEGORY_INCONCLUSIVE,
    CATEGORY_MISSING,
    CATEGORY_UNCOUNTED_GROWTH,
    CATEGORY_EXEMPT,
    CATEGORY_IMPROVED,
    CATEGORY_UNCHANGED,
    CATEGORY_COUNT
} row_category;

static row_category get_category(const kt_compared_row *row) {
    if (row->outcome == KT_OUTCOME_REGRESSED)
        return CATEGORY_REGRESSED;
    if (kt_compared_row_is_inconclusive_increase(row))
        return CATEGORY_INCONCLUSIVE;
    if (row->outcome == KT_OUTCOME_MISSING)
        return CATEGORY_MISSING;
    if (row->has_clear_growth)
        return CATEGORY_UNCOUNTED_GROWTH;
    if (row->is_exempt)
        return CATEGORY_EXEMPT;
    return row->outcome == KT_OUTCOME_IMPROVED ? CATEGORY_IMPROVED : CATEGORY_UNCHANGED;
}

/* The rows of a diff in the order of the table. */
typedef struct row_list {
    const kt_diff *diff;
    KT_VECTOR(const kt_compared_row *) rows;
    size_t counts[CATEGORY_COUNT], first_indexes[CATEGORY_COUNT];
} row_list;

/* The rows of the whole run keep their order and come first; the others go by size of change. */
static double get_sort_weight(const kt_diff *diff, const kt_compared_row *row) {
    size_t row_index = row->metric.row_index;
    if (get_category(row) == CATEGORY_UNCHANGED ||
        kt_metric_matrix_get_overview_row(&diff->matrix, row_index) == row_index)
        return INFINITY;
    return fabs(row->after - row->before);
}

static int compare_rows(const void *left, const void *right, void *list) {
    const kt_diff *diff = ((const row_list *)list)->diff;
    const kt_compared_row *left_row = *(const kt_compared_row *const *)left;
    const kt_compared_row *right_row = *(const kt_compared_row *const *)right;
    int order = KT_COMPARE(get_category(left_row), get_category(right_row));
    order = order ? order
                  : KT_COMPARE(get_sort_weight(diff, right_row), get_sort_weight(diff, left_row));
    return order ? order : KT_COMPARE(left_row, right_row);
}

/* Counts every row, but lists the unchanged ones only if `has_all_rows`. False if out of memory. */
static bool fill_row_list(row_list *list, bool has_all_rows) {
    for (size_t i = 0; i < list->diff->rows.count; i++) {
        const kt_compared_row *row = &list->diff->rows.items[i];
        row_category category = get_category(row);
        list->counts[category]++;
        if ((has_all_rows || category != CATEGORY_UNCHANGED) && !KT_VECTOR_PUSH(list->rows, row))
            return false;
    }
    for (size_t i = 1; i < CATEGORY_COUNT; i++)
        list->first_indexes[i] = list->first_indexes[i - 1] + list->counts[i - 1];
    kt_sort_with_context((void *)list->rows.items, list->rows.count, sizeof *list->rows.items,
                         compare_rows, list);
    return true;
}

/* Writes a line of `label` and the first names of `category`, unless it has no row. */
static void write_category_names(kt_document *document, const row_list *list, row_category category,
                                 const char *label) {
    size_t count = list->counts[category];
    if (!count)
        return;
    kt_output *output = kt_document_begin_line(document);
    for (size_t i = 0; i < kt_min(count, MAX_NAMED_ROWS); i++) {
        kt_output_write_string(output, i ? "; " : label);
        kt_document_write_metric_name(document, output, &list->diff->matrix,
                                      list->rows.items[list->first_indexes[category] + i]->metric);
    }
    if (count > MAX_NAMED_ROWS)
        kt_output_printf(output, "; and %zu more", count - MAX_NAMED_ROWS);
    kt_document_end_line(document);
}

static void write_headline(kt_document *document, const row_list *list) {
    kt_diff_write_verdict(
        kt_document_begin_headline(document, kt_diff_get_verdict_style(list->diff)), list->diff);
    kt_document_end_line(document);
    write_category_names(document, list, CATEGORY_INCONCLUSIVE, "Grew within the noise: ");
    write_category_names(document, list, CATEGORY_MISSING, "Missing from AFTER: ");
    write_category_names(document, list, CATEGORY_UNCOUNTED_GROWTH,
                         "Not counted, but clearly grew: ");
}

static void write_value_cells(kt_document *document, const kt_diff *diff,
                              const kt_compared_row *row) {
    kt_metric_unit unit = kt_diff_get_unit(diff, row);
    kt_document_write_metric_name(document, kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN),
                                  &diff->matrix, row->metric);
    kt_write_metric_value(kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN), unit, row->before);
    kt_write_metric_value(kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN), unit, row->after);
    kt_write_metric_change(kt_document_begin_cell(document, kt_compared_row_get_style(row)),
                           row->before, row->after);
}

static void write_row(kt_document *document, const kt_diff *diff, const kt_compared_row *row) {
    if (!kt_document_begin_row(document))
        return;
    write_value_cells(document, diff, row);
    if (diff->rule == KT_RULE_RUNS)
        kt_diff_write_interval(kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN), diff, row);
    kt_text_style style = row->outcome == KT_OUTCOME_WITHIN_THRESHOLD
                              ? KT_TEXT_STYLE_DIM
                              : kt_compared_row_get_style(row);
    kt_diff_write_outcome(kt_document_begin_cell(document, style), row);
}

static void begin_row_table(kt_document *document, const kt_diff *diff) {
    if (diff->rule == KT_RULE_RUNS)
        kt_document_begin_table(document, "lrrrll",
                                "what|before|after|change|95% interval|verdict");
    else
        kt_document_begin_table(document, "lrrrl", "what|before|after|change|verdict");
}

static void write_rows(kt_document *document, const row_list *list, bool has_all_rows) {
    const kt_diff *diff = list->diff;
    size_t listed_count = 0, unchanged_count = list->counts[CATEGORY_UNCHANGED];
    for (size_t i = 0; i < list->rows.count; i++) {
        row_category category = get_category(list->rows.items[i]);
        if (!has_all_rows && category != CATEGORY_REGRESSED &&
            i - list->first_indexes[category] >= MAX_LISTED_ROWS)
            continue;
        if (!listed_count++)
            begin_row_table(document, diff);
        write_row(document, diff, list->rows.items[i]);
    }
    if (listed_count)
        kt_document_end_table(document);
    if (has_all_rows)
        return;
    size_t changed_count = diff->rows.count - unchanged_count - listed_count;
    kt_output *output = kt_document_begin_section(document);
    if (changed_count)
        kt_output_printf(output, "%zu more rows changed without failing. ", changed_count);
    kt_output_printf(output, "%zu row%s no clear change; --all lists every row.", unchanged_count,
                     unchanged_count == 1 ? " shows" : "s show");
    kt_document_end_line(document);
}

static void write_contributors(kt_document *document, const kt_diff *diff) {
    if (!diff->contributors.count)
        return;
    bool has_frames = kt_diff_get_first_run(diff)->kind == KT_RUN_FRAMES;
    kt_document_begin_table(document, "lrrr",
                            has_frames ? "self time a frame grew most in|before|after|change"
                                       : "self time grew most in|before|after|change");
    for (size_t i = 0; i < diff->contributors.count; i++)
        if (kt_document_begin_row(document))
            write_value_cells(document, diff, &diff->contributors.items[i]);
    kt_document_end_table(document);
}

static void write_notes(kt_document *document, const kt_diff *diff) {
    size_t note_count =
        kt_min(diff->notes.count, document->is_markdown ? KT_MAX_LISTED_NOTES : SIZE_MAX);
    for (size_t note_index = 0; note_index < note_count; note_index++) {
        const kt_diff_note *note = &diff->notes.items[note_index];
        kt_output *output = kt_document_begin_line(document);
        for (size_t i = 0; i < KT_ARRAY_LENGTH(note->literals); i++) {
            kt_output_write_string(output, note->literals[i]);
            if (i < KT_ARRAY_LENGTH(note->names) && note->names[i].data)
                kt_document_write_name(document, output, note->names[i]);
        }
        kt_document_end_line(document);
    }
    if (note_count < diff->notes.count) {
        kt_diff_write_omitted_note_count(kt_document_begin_line(document), diff);
        kt_document_end_line(document);
    }
}

void kt_diff_write_summary(kt_styled_output styled, const kt_diff *diff, bool is_markdown,
                           bool has_all_rows) {
    kt_document document;
    kt_document_init(&document, styled, is_markdown);
    row_list list = {.diff = diff};
    if (kt_output_check_allocation(styled.output, fill_row_list(&list, has_all_rows))) {
        write_headline(&document, &list);
        write_rows(&document, &list, has_all_rows);
    }
    KT_VECTOR_FREE(list.rows);
    write_contributors(&document, diff);
    kt_diff_write_method(kt_document_begin_section(&document), diff);
    kt_document_end_line(&document);
    write_notes(&document, diff);
    kt_document_finish(&document);
}

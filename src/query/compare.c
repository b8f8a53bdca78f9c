#include "query/compare.h"

#include "analysis/aggregate.h"
#include "analysis/series.h"
#include "analysis/span_groups.h"
#include "analysis/top_k.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "format/metadata.h"
#include "index/recording.h"
#include "io/escape.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/metric_set.h"
#include "metrics/row_metrics.h"
#include "query/publish.h"
#include "query/result.h"
#include "query/spans.h"
#include "query/summary.h"

#include <math.h>
#include <utf8proc.h>

enum { BEFORE, AFTER, INPUT_COUNT };

typedef struct compared_input {
    const kt_recording *recording;
    kt_query query;
    kt_query_result *summary;
    kt_metric_set metrics; /* Borrows its texts from `recording`. */
} compared_input;

typedef struct owned_comparison {
    kt_comparison comparison; /* First, so that kt_comparison_free can find the arena. */
    kt_arena arena;
} owned_comparison;

/* The metrics of each family, in the order of the original's rows. */

#define DISTRIBUTION_IDS(first) (first), (first) + 1, (first) + 2, (first) + 3, (first) + 4
#define PHASE_IDS(phase) DISTRIBUTION_IDS(KT_METRIC_PHASES + (int)(phase) * KT_STATISTIC_COUNT)

static constexpr kt_metric_id OVERVIEW_IDS[] = {KT_METRIC_DURATION,
                                                KT_METRIC_FRAMES,
                                                KT_METRIC_COMPLETE_FRAMES,
                                                KT_METRIC_UNCHANGED_FRAMES,
                                                KT_METRIC_OVER_BUDGET_SHARE,
                                                KT_METRIC_OVER_BUDGET_FRAMES,
                                                DISTRIBUTION_IDS(KT_METRIC_WORK),
                                                DISTRIBUTION_IDS(KT_METRIC_PACING),
                                                PHASE_IDS(KT_PHASE_HANDLER),
                                                PHASE_IDS(KT_PHASE_BUILD),
                                                PHASE_IDS(KT_PHASE_DEVTOOLS),
                                                PHASE_IDS(KT_PHASE_LAYOUT),
                                                PHASE_IDS(KT_PHASE_EMIT),
                                                PHASE_IDS(KT_PHASE_RENDER),
                                                PHASE_IDS(KT_PHASE_VSYNC_WAIT)};
static_assert(KT_ARRAY_LENGTH(OVERVIEW_IDS) == KT_COMPARE_OVERVIEW_ROW_COUNT);

static constexpr kt_metric_id SPAN_IDS[] = {
    KT_METRIC_SPAN_CALLS,         KT_METRIC_SPAN_TOTAL,           KT_METRIC_SPAN_SELF,
    KT_METRIC_SPAN_WORST,         KT_METRIC_SPAN_CALLS_PER_FRAME, KT_METRIC_SPAN_TOTAL_PER_FRAME,
    KT_METRIC_SPAN_SELF_PER_FRAME};
static constexpr kt_metric_id COUNTER_IDS[] = {KT_METRIC_COUNTER_MEAN};
static constexpr kt_metric_id GAUGE_IDS[] = {KT_METRIC_GAUGE_LAST};

static const struct {
    const kt_metric_id *ids;
    size_t count;
} FAMILY_ROWS[KT_FAMILY_COUNT] = {
    [KT_FAMILY_OVERVIEW] = {OVERVIEW_IDS, KT_ARRAY_LENGTH(OVERVIEW_IDS)},
    [KT_FAMILY_SPAN] = {SPAN_IDS, KT_ARRAY_LENGTH(SPAN_IDS)},
    [KT_FAMILY_COUNTER] = {COUNTER_IDS, KT_ARRAY_LENGTH(COUNTER_IDS)},
    [KT_FAMILY_GAUGE] = {GAUGE_IDS, KT_ARRAY_LENGTH(GAUGE_IDS)}};

static bool add_overview(compared_input *input, kt_error *error) {
    kt_metric_group *group = kt_metric_set_add_group(&input->metrics, KT_FAMILY_OVERVIEW,
                                                     KT_TEXT(""), KT_TEXT(""), error);
    if (!group)
        return false;
    const kt_extent *extent = &input->summary->base.extent;
    const kt_summary *summary = input->summary->base.summary;
    uint32_t ticks_per_us = input->recording->ticks_per_us;
    kt_metric_group_set_value(group, KT_METRIC_DURATION,
                              kt_convert_ticks_to_metric(extent->duration_us, ticks_per_us));
    kt_metric_group_set_value(group, KT_METRIC_FRAMES, (double)extent->frame_count);
    kt_metric_group_set_value(group, KT_METRIC_COMPLETE_FRAMES, (double)summary->complete_frames);
    kt_metric_group_set_value(group, KT_METRIC_UNCHANGED_FRAMES, (double)summary->unchanged);
    kt_metric_group_set_value(group, KT_METRIC_OVER_BUDGET_SHARE, summary->over_budget_percent);
    kt_metric_group_set_value(group, KT_METRIC_OVER_BUDGET_FRAMES,
                              summary->over_budget == KT_ABSENT ? NAN
                                                                : (double)summary->over_budget);
    kt_metric_group_set_distribution(group, KT_METRIC_WORK, &summary->work, ticks_per_us);
    kt_metric_group_set_distribution(group, KT_METRIC_PACING, &summary->pacing, ticks_per_us);
    for (kt_phase phase = 0; phase < KT_PHASE_COUNT; phase++)
        kt_metric_group_set_distribution(group, kt_get_phase_metric(phase), &summary->phases[phase],
                                         ticks_per_us);
    return true;
}

static bool add_spans(compared_input *input, const kt_span_groups *groups, kt_error *error) {
    const kt_metadata *metadata = &input->recording->metadata;
    size_t frame_count = input->summary->base.extent.frame_count;
    kt_top_k order = {.limit = KT_ABSENT};
    for (size_t i = 0; i < groups->list.count; i++)
        kt_top_k_insert(&order, kt_make_group_sort_entry(metadata, groups, i, KT_BY_NAME));
    bool is_added = kt_check_allocation(kt_top_k_finish(&order), error);
    for (size_t i = 0; is_added && i < order.entries.count; i++) {
        kt_group_row row =
            kt_span_group_to_row(metadata, &groups->list.items[order.entries.items[i].index]);
        is_added =
            kt_metric_set_add_span(&input->metrics, &row, frame_count ? (double)frame_count : NAN,
                                   input->recording->ticks_per_us, error);
    }
    kt_top_k_free(&order);
    return is_added;
}

static bool measure_input(void *inputs, size_t input_index, kt_error *error) {
    compared_input *input = (compared_input *)inputs + input_index;
    kt_aggregate aggregate;
    input->summary = kt_query_summarize(input->recording, &input->query, &aggregate, error);
    if (!input->summary)
        return false;
    bool is_measured = add_overview(input, error) && add_spans(input, &aggregate.groups, error);
    for (size_t i = 0; is_measured && i < aggregate.series.count; i++) {
        kt_series_row row =
            kt_series_to_row(&input->recording->metadata, &aggregate.series.items[i],
                             input->summary->base.extent.frame_count);
        is_measured = kt_metric_set_add_series(&input->metrics, &row, error);
    }
    kt_aggregate_free(&aggregate);
    return is_measured;
}

/* Escapes as Rust's Debug format does, because scripts match the original's metric names. */
static bool escape_like_rust(kt_output *output, int32_t code_point) {
    static constexpr char SPECIAL_CHARACTERS[] = "\"\\\n\r\t";
    static constexpr char ESCAPE_LETTERS[] = "\"\\nrt0";
    const char *special = code_point < 0x80 ? strchr(SPECIAL_CHARACTERS, code_point) : nullptr;
    if (special) {
        kt_output_printf(output, "\\%c", ESCAPE_LETTERS[special - SPECIAL_CHARACTERS]);
        return true;
    }
    utf8proc_category_t category = utf8proc_category(code_point);
    bool is_unprintable = category == UTF8PROC_CATEGORY_CN || category == UTF8PROC_CATEGORY_MN ||
                          category == UTF8PROC_CATEGORY_ME ||
                          (category >= UTF8PROC_CATEGORY_ZS && code_point != ' ');
    if (is_unprintable)
        kt_output_printf(output, "\\u{%x}", (unsigned)code_point);
    return is_unprintable;
}

/* Replaces the contents of `name` with the part of a row's name that its metrics share. */
static void format_subject(kt_output *name, const kt_metric_group *subject) {
    kt_output_clear(name);
    if (subject->family != KT_FAMILY_SPAN) {
        kt_output_write_text(name, subject->name);
        return;
    }
    kt_output_write_char(name, '"');
    kt_output_write_escaped(name, subject->name, escape_like_rust);
    kt_output_write_string(name, "\",\"");
    kt_output_write_escaped(name, subject->origin, escape_like_rust);
    kt_output_write_char(name, '"');
}

/* Returns false if out of memory. */
static bool add_metric_row(owned_comparison *owned, const kt_metric_group *const *cells,
                           kt_metric_id id, kt_text subject) {
    const kt_metric_definition *definition = &kt_metric_catalog[id];
    size_t prefix_size = strlen(definition->compare_label.prefix);
    size_t suffix_size = strlen(definition->compare_label.suffix);
    size_t name_size = prefix_size + subject.size + suffix_size;
    char *name;
    if (!KT_ARENA_ALLOCATE(&owned->arena, name, name_size + 1))
        return false;
    memcpy(name, definition->compare_label.prefix, prefix_size);
    memcpy(name + prefix_size, subject.data, subject.size);
    memcpy(name + prefix_size + subject.size, definition->compare_label.suffix, suffix_size);

    const kt_reported_unit *unit = &kt_reported_units[definition->unit];
    bool is_time_per_frame =
        id == KT_METRIC_SPAN_TOTAL_PER_FRAME || id == KT_METRIC_SPAN_SELF_PER_FRAME;
    double before = kt_metric_group_get_value(cells[BEFORE], id) / unit->divisor;
    double after = kt_metric_group_get_value(cells[AFTER], id) / unit->divisor;
    owned->comparison.rows[owned->comparison.count++] =
        (kt_metric_row){.metric = {name, name_size},
                        .unit = is_time_per_frame ? "ms/frame" : unit->name,
                        .before = before,
                        .after = after,
                        .delta = after - before,
                        .percent = before != 0 ? (after - before) / fabs(before) * 100 : NAN};
    return true;
}

static bool list_metrics(owned_comparison *owned, const kt_metric_matrix *matrix, kt_error *error) {
    kt_comparison *comparison = &owned->comparison;
    for (size_t i = 0; i < matrix->rows.count; i++)
        comparison->matched += FAMILY_ROWS[matrix->rows.items[i].subject->family].count;
    size_t row_count = kt_min(comparison->limit, comparison->matched);

    kt_output subject_name;
    kt_output_init(&subject_name);
    bool is_allocated = KT_ARENA_ALLOCATE(&owned->arena, comparison->rows, row_count);
    for (size_t i = 0; is_allocated && comparison->count < row_count; i++) {
        const kt_metric_group *subject = matrix->rows.items[i].subject;
        size_t id_count = kt_min(FAMILY_ROWS[subject->family].count, row_count - comparison->count);
        format_subject(&subject_name, subject);
        for (const kt_metric_id *id = FAMILY_ROWS[subject->family].ids; is_allocated && id_count--;
             id++)
            is_allocated = add_metric_row(owned, kt_metric_matrix_get_cells(matrix, i), *id,
                                          kt_output_get_text(&subject_name));
    }
    bool is_listed =
        kt_output_check(&subject_name, error) && kt_check_allocation(is_allocated, error);
    kt_output_free(&subject_name);
    return is_listed;
}

static int compare_shifts(const void *left, const void *right) {
    const kt_shift_row *left_row = left, *right_row = right;
    int order = KT_COMPARE(fabs(right_row->after_us - right_row->before_us),
                           fabs(left_row->after_us - left_row->before_us));
    order = order ? order : kt_text_compare(left_row->name, right_row->name);
    return order ? order : kt_text_compare(left_row->origin, right_row->origin);
}

static bool list_shifts(owned_comparison *owned, const kt_metric_matrix *matrix, kt_error *error) {
    kt_comparison *comparison = &owned->comparison;
    if (!KT_ARENA_ALLOCATE(&owned->arena, comparison->shifts, matrix->rows.count))
        return kt_fail_memory(error);
    bool has_frames =
        comparison->before->extent.frame_count && comparison->after->extent.frame_count;
    kt_metric_id id = has_frames ? KT_METRIC_SPAN_SELF_PER_FRAME : KT_METRIC_SPAN_SELF;
    for (size_t i = 0; i < matrix->rows.count; i++) {
        const kt_metric_group *subject = matrix->rows.items[i].subject;
        const kt_metric_group *const *cells = kt_metric_matrix_get_cells(matrix, i);
        if (subject->family != KT_FAMILY_SPAN)
            continue;
        kt_shift_row shift = {subject->name, subject->origin,
                              cells[BEFORE] ? kt_metric_group_get_value(cells[BEFORE], id) : 0,
                              cells[AFTER] ? kt_metric_group_get_value(cells[AFTER], id) : 0};
        if (shift.before_us != shift.after_us)
            comparison->shifts[comparison->shift_count++] = shift;
    }
    kt_sort(comparison->shifts, comparison->shift_count, sizeof *comparison->shifts,
            compare_shifts);
    return true;
}

static bool join_inputs(kt_metric_matrix *matrix, const compared_input *inputs,
                        kt_duplicate_policy policy, kt_error *error) {
    kt_metric_matrix_free(matrix);
    *matrix = (kt_metric_matrix){.column_count = INPUT_COUNT, .duplicate_policy = policy};
    return kt_metric_matrix_add_set(matrix, BEFORE, KT_TEXT(""), &inputs[BEFORE].metrics, error) &&
           kt_metric_matrix_add_set(matrix, AFTER, KT_TEXT(""), &inputs[AFTER].metrics, error);
}

static bool list_rows(owned_comparison *owned, const compared_input *inputs, kt_error *error) {
    kt_metric_matrix matrix = {};
    bool is_listed = join_inputs(&matrix, inputs, KT_DUPLICATES_REPEAT, error) &&
                     list_metrics(owned, &matrix, error);
    if (is_listed && matrix.has_duplicates)
        is_listed = join_inputs(&matrix, inputs, KT_DUPLICATES_MERGE, error);
    is_listed = is_listed && list_shifts(owned, &matrix, error);
    kt_metric_matrix_free(&matrix);
    return is_listed;
}

kt_comparison *kt_query_compare(const kt_recording *before, const kt_recording *after,
                                const kt_query *query, const kt_scope *after_scope,
                                kt_error *error) {
    if (!kt_check_not_null(before, "before", error) || !kt_check_not_null(after, "after", error) ||
        !kt_check_not_null(query, "query", error) ||
        !kt_check_not_null(after_scope, "after_scope", error))
        return nullptr;
    owned_comparison *owned = kt_allocate(1, sizeof *owned, error);
    if (!owned)
        return nullptr;
    compared_input inputs[INPUT_COUNT] = {{.recording = before}, {.recording = after}};
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        inputs[i].query = kt_query_of(KT_ASK_SUMMARY);
        inputs[i].query.scope = i == AFTER ? *after_scope : query->scope;
        inputs[i].query.filter = query->filter;
        inputs[i].query.limit = query->limit;
    }
    bool is_measured =
        kt_thread_pool_run(before->thread_pool, INPUT_COUNT, measure_input, inputs, error);
    kt_comparison *comparison = &owned->comparison;
    *comparison = (kt_comparison){.before = (kt_result *)inputs[BEFORE].summary,
                                  .after = (kt_result *)inputs[AFTER].summary,
                                  .limit = query->limit};
    bool is_listed = is_measured && list_rows(owned, inputs, error);
    kt_metric_set_free(&inputs[BEFORE].metrics);
    kt_metric_set_free(&inputs[AFTER].metrics);
    if (is_listed)
        return comparison;
    kt_comparison_free(comparison);
    return nullptr;
}

kt_comparison *kt_compare(const kt_recording *before, const kt_recording *after,
                          const kt_query *query, const kt_scope *after_scope, kt_error *error) {
    kt_comparison *comparison = kt_query_compare(before, after, query, after_scope, error);
    if (!comparison)
        return nullptr;
    if (kt_query_result_publish((kt_query_result *)comparison->before, error) &&
        kt_query_result_publish((kt_query_result *)comparison->after, error))
        return comparison;
    kt_comparison_free(comparison);
    return nullptr;
}

void kt_comparison_free(kt_comparison *comparison) {
    if (!comparison)
        return;
    kt_result_free(comparison->before);
    kt_result_free(comparison->after);
    kt_arena_free(&((owned_comparison *)comparison)->arena);
    free(comparison);
}

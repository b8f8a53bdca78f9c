#include "regression/attribution.h"

#include "base/error.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/run.h"
#include "regression/diff_row.h"

static double get_increase(const kt_compared_row *row) {
    return row->after - row->before;
}

static int compare_increases(const void *left, const void *right) {
    const kt_compared_row *left_row = left, *right_row = right;
    int order = KT_COMPARE(get_increase(right_row), get_increase(left_row));
    return order ? order : KT_COMPARE(left_row->metric.row_index, right_row->metric.row_index);
}

bool kt_diff_find_contributors(kt_diff *diff, kt_error *error) {
    kt_compared_rows *contributors = &diff->contributors;
    bool has_frames = kt_diff_get_first_run(diff)->kind == KT_RUN_FRAMES;
    kt_metric_ref self = {KT_NONE,
                          has_frames ? KT_METRIC_SPAN_SELF_PER_FRAME : KT_METRIC_SPAN_SELF};
    for (size_t i = 0; i < diff->rows.count; i++) {
        const kt_compared_row *row = &diff->rows.items[i];
        if (row->outcome != KT_OUTCOME_REGRESSED || row->metric.row_index == self.row_index ||
            diff->matrix.rows.items[row->metric.row_index].subject->family != KT_FAMILY_SPAN)
            continue;
        self.row_index = row->metric.row_index;
        kt_row_samples samples;
        kt_row_samples_load(&samples, diff, self, KT_SUBSET_ALL);
        kt_compared_row contributor = {
            .metric = self, .before = samples.before, .after = samples.after};
        if (get_increase(&contributor) > diff->threshold * contributor.before &&
            !KT_VECTOR_PUSH(*contributors, contributor))
            return kt_fail_memory(error);
    }
    KT_VECTOR_SORT(*contributors, compare_increases);
    contributors->count = kt_min(contributors->count, KT_MAX_CONTRIBUTORS);
    while (contributors->count &&
           get_increase(&KT_VECTOR_LAST(*contributors)) < get_increase(contributors->items) / 10)
        contributors->count--;
    return true;
}

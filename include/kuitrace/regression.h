/* The regression gate of `kui-trace diff`: whether AFTER is slower than BEFORE.
 *
 *     kt_diff_options options = {.struct_size = sizeof options, .threshold = 0.1};
 *     kt_diff *diff = kt_diff_create("before", "after", &options, &error);
 *     bool has_regressed = kt_diff_get_regression_count(diff) > 0;
 *
 * Each side is a recording, a trace, a profile, a directory of runs or a baseline file.
 */
#ifndef KUITRACE_REGRESSION_H
#define KUITRACE_REGRESSION_H

#include "kuitrace/call_tree.h"
#include "kuitrace/recording.h"

typedef struct kt_diff kt_diff;

/* Makes the rows whose name matches the glob `pattern` counted, or not counted. */
typedef struct kt_row_override {
    const char *pattern;
    bool is_counted;
} kt_row_override;

/* Zero-initialize it and set `struct_size` and `threshold`; later versions append members. */
typedef struct kt_diff_options {
    size_t struct_size; /* sizeof(kt_diff_options). */
    double threshold;   /* The allowed growth as a fraction: 0.1 is 10%. Finite, and at least 0. */
    const kt_row_override *overrides; /* The last one that matches a row applies. */
    size_t override_count;
    const kt_open_options *open_options;                                      /* May be NULL. */
    const kt_profile_options *before_profile_options, *after_profile_options; /* May be NULL. */
    kt_scope scope;              /* The part of each recording to compare. */
    uint64_t warmup_frame_count; /* Excludes the first frames of each recording. */
    bool is_strict; /* Also counts new rows, latency, stalls and burns. Directories imply it. */
    bool is_exact;  /* Skips the noise tests, so that any growth past the threshold regresses. */
    /* For two recordings or traces without `is_strict`: accepts one that is truncated, empty or
     * without a clock. */
    bool is_lenient;
    /* For two .kuitrace files of frames without `is_strict`: implies `is_exact`. For a caller that
     * uses only the values of the rows, which then cost one pass over each file. */
    bool is_values_only;
} kt_diff_options;

typedef enum kt_outcome {
    KT_OUTCOME_NOT_COUNTED,
    KT_OUTCOME_WITHIN_THRESHOLD,
    KT_OUTCOME_INCONCLUSIVE, /* Past the threshold, but noise can explain it. */
    KT_OUTCOME_IMPROVED,
    KT_OUTCOME_REGRESSED,
    KT_OUTCOME_MISSING /* BEFORE has the row and AFTER does not. */
} kt_outcome;

/* Set `struct_size` before passing it to kt_diff_get_row; later versions append members. */
typedef struct kt_diff_row {
    size_t struct_size;   /* sizeof(kt_diff_row). */
    kt_text name;         /* NUL-terminated. Valid until the next kt_diff_get_row on its diff. */
    const char *unit;     /* "ms", "count/frame", "%", "count", "bytes" or "value". */
    double before, after; /* Medians over the runs; 0 on a side that lacks the row. */
    double delta_low, delta_high; /* The 95% interval of after - before; NaN for single runs. */
    double p_value;               /* Of the permutation test; NaN if the row was not tested. */
    kt_outcome outcome;
} kt_diff_row;

/* Measures the two sides and compares them. `options` may be NULL, for a threshold of 10%; it is
 * not used after the call returns. Returns NULL and sets `error` if an argument is invalid
 * (KT_ERR_ARGUMENT), an input cannot be read, or the inputs allow no verdict: one is truncated,
 * stopped early or has too few runs, or a counting override matches no row (KT_ERR_NOT_FOUND). */
KT_API kt_diff *kt_diff_create(const char *before_path, const char *after_path,
                               const kt_diff_options *options, kt_error *error);

/* Accepts NULL. */
KT_API void kt_diff_free(kt_diff *diff);

/* Both return 0 for NULL. The gate fails if the regression count is above 0. */
KT_API size_t kt_diff_get_row_count(const kt_diff *diff);
KT_API size_t kt_diff_get_regression_count(const kt_diff *diff);

/* Fills in `row` with the row at `row_index`. Fails with KT_ERR_ARGUMENT if there is no such row or
 * `row->struct_size` is too small, and with KT_ERR_MEMORY. */
KT_API bool kt_diff_get_row(kt_diff *diff, size_t row_index, kt_diff_row *row, kt_error *error);

#endif

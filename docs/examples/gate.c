/* Compares two recordings, traces, profiles, baselines or directories of runs, and lists the rows
 * that regressed by more than 10%. Valid as C and C++.
 *
 *     cc gate.c $(pkg-config --cflags --libs kuitrace) -o gate
 *     ./gate before after
 */
#include <kuitrace/regression.h>

#include <stdio.h>
#include <string.h>

enum exit_status { EXIT_PASSED, EXIT_REGRESSED, EXIT_USAGE, EXIT_CANNOT_COMPARE };

static bool print_regressions(kt_diff *diff, kt_error *error) {
    kt_diff_row row;
    row.struct_size = sizeof row;
    for (size_t i = 0; i < kt_diff_get_row_count(diff); i++) {
        if (!kt_diff_get_row(diff, i, &row, error))
            return false;
        if (row.outcome == KT_OUTCOME_REGRESSED)
            printf("%s: %.3f -> %.3f %s\n", row.name.data, row.before, row.after, row.unit);
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: gate BEFORE AFTER\n");
        return EXIT_USAGE;
    }
    kt_diff_options options;
    memset(&options, 0, sizeof options);
    options.struct_size = sizeof options;
    options.threshold = 0.1;
    options.is_strict = true;

    kt_error error;
    kt_diff *diff = kt_diff_create(argv[1], argv[2], &options, &error);
    if (!diff || !print_regressions(diff, &error)) {
        fprintf(stderr, "%s\n", error.message);
        kt_diff_free(diff);
        return EXIT_CANNOT_COMPARE;
    }
    size_t regression_count = kt_diff_get_regression_count(diff);
    kt_diff_free(diff);
    return regression_count ? EXIT_REGRESSED : EXIT_PASSED;
}

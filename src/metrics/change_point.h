/* Finds steps and gradual drifts in a series with one value per build. */
#ifndef KT_METRICS_CHANGE_POINT_H
#define KT_METRICS_CHANGE_POINT_H

#include "base/vector.h"

/* Indexes into the series. A step has `onset_index` == `end_index`. */
typedef struct kt_change_point {
    size_t window_start; /* The old level holds from here to `onset_index` - 1. */
    size_t onset_index;  /* The first value that left the old level. */
    size_t end_index;    /* The first value at the new level. */
    size_t window_end;   /* The new level holds until just before this. */
    double shift;        /* The new level minus the old one. */
} kt_change_point;

typedef KT_VECTOR(kt_change_point) kt_change_points;

typedef struct kt_change_point_options {
    double min_shift; /* Smaller changes of level are not reported. */
    /* If true, single values of the series can be far off, so that a level of fewer than three
     * values counts only if it is off by log(2) or the rest of the series is constant. */
    bool has_outliers;
} kt_change_point_options;

/* Appends to `changes` the changes in the `count` values of `series`, in order. The values are
 * finite logarithms, so a shift is the logarithm of a ratio. The result is deterministic, and takes
 * O(count log count) time per change. Returns false if out of memory. */
[[nodiscard]] bool kt_find_change_points(const double *series, size_t count,
                                         kt_change_point_options options,
                                         kt_change_points *changes);

#endif

/* The search has four stages:
 *
 * 1. A running median removes spikes of one or two builds, and preserves steps and monotone ramps.
 * 2. Seeded binary segmentation divides the filtered series into segments of constant level. A
 *    drift becomes a staircase.
 * 3. Segments are grouped into swings: from a trough to a peak or back, without a reversal of
 *    `min_shift`. Small steps in one direction therefore add up.
 * 4. A swing is tested against the unfiltered series, and then described as a ramp or as steps.
 */
#include "metrics/change_point.h"

#include "base/arithmetic.h"
#include "metrics/significance.h"

#include <math.h>

/* Stage 2 splits at this many standard errors. Stage 4 rejects what is only noise. */
static constexpr double SPLIT_Z_SCORE = 3.5;

/* High, because a history has about a hundred metrics and a change can begin at any build. */
static constexpr double SIGNIFICANT_Z_SCORE = 5;

/* Keeps the noise estimate of a constant series above 0. */
static constexpr double MIN_NOISE = 0.002;

/* A model with more parameters must reduce the squared error by this many noise variances. */
static constexpr double MODEL_PENALTY = 12;

/* A level with fewer values is indistinguishable from a spike by its length. */
static constexpr size_t MIN_LEVEL_LENGTH = 3;

static constexpr size_t MAX_SHORT_WINDOW_LENGTH = 8;
static constexpr double OBVIOUS_SHIFT_FACTOR = 8;

typedef struct segment {
    size_t start, end;
} segment;

typedef struct change_detector {
    const double *series;
    size_t count;
    kt_change_point_options options;
    double noise; /* The standard deviation of one value. */
    /* Prefix sums of the filtered values y[i], of i * y[i] and of y[i]^2. */
    double *sums, *weighted_sums, *square_sums;
    double *scratch;
    KT_VECTOR(segment) segments;
    kt_change_points *changes;
} change_detector;

/* A least-squares fit that is constant before `onset`, linear up to `end`, and then constant. */
typedef struct ramp_fit {
    size_t onset, end;
    double old_level, shift;
    double squared_error;
} ramp_fit;

static double compute_range_median(const change_detector *detector, size_t start, size_t end) {
    memcpy(detector->scratch, detector->series + start, (end - start) * sizeof(double));
    return kt_compute_median(detector->scratch, end - start);
}

/* Differences of neighbors are insensitive to steps and drifts. A history too short to estimate
 * the noise is left to the test of stage 4. */
static double estimate_noise(const change_detector *detector) {
    if (detector->count < 6)
        return MIN_NOISE;
    for (size_t i = 1; i < detector->count; i++)
        detector->scratch[i - 1] = detector->series[i] - detector->series[i - 1];
    double deviation = kt_compute_robust_deviation(detector->scratch, detector->count - 1);
    return fmax(deviation / sqrt(2), MIN_NOISE);
}

static void compute_filtered_sums(change_detector *detector) {
    for (size_t i = 0; i < detector->count; i++) {
        size_t radius = kt_min(MIN_LEVEL_LENGTH - 1, kt_min(i, detector->count - 1 - i));
        double value =
            compute_range_median(detector, i - radius, i + radius + 1) - detector->series[0];
        detector->sums[i + 1] = detector->sums[i] + value;
        detector->weighted_sums[i + 1] = detector->weighted_sums[i] + (double)i * value;
        detector->square_sums[i + 1] = detector->square_sums[i] + value * value;
    }
}

static double get_level(const change_detector *detector, segment range) {
    return (detector->sums[range.end] - detector->sums[range.start]) /
           (double)(range.end - range.start);
}

/* Returns the sum of the squared differences of the filtered values from their mean. */
static double get_squared_error(const change_detector *detector, segment range) {
    double level = get_level(detector, range);
    return detector->square_sums[range.end] - detector->square_sums[range.start] -
           level * level * (double)(range.end - range.start);
}

/* Updates `best_index` and `best_gain` if a split of `range` reduces the squared error by more. */
static void find_split_in_range(const change_detector *detector, segment range, size_t *best_index,
                                double *best_gain) {
    double length = (double)(range.end - range.start);
    double level = get_level(detector, range);
    for (size_t i = range.start + 1; i < range.end; i++) {
        double left_length = (double)(i - range.start);
        double cusum = detector->sums[i] - detector->sums[range.start] - left_length * level;
        double gain = cusum * cusum * length / (left_length * (length - left_length));
        if (gain > *best_gain) {
            *best_gain = gain;
            *best_index = i;
        }
    }
}

/* Returns the best split of `range`, or 0 if there is none above the noise. Overlapping subranges
 * of halving length find a short level that the mean of the whole range hides. */
static size_t find_split(const change_detector *detector, segment range) {
    size_t best_index = 0;
    double best_gain = pow(SPLIT_Z_SCORE * detector->noise, 2);
    find_split_in_range(detector, range, &best_index, &best_gain);
    for (size_t length = (range.end - range.start) / 2; !best_index && length >= 4; length /= 2)
        for (size_t start = range.start; start + length / 2 < range.end; start += length / 2)
            find_split_in_range(detector, (segment){start, kt_min(start + length, range.end)},
                                &best_index, &best_gain);
    return best_index;
}

static bool find_segments(change_detector *detector) {
    KT_VECTOR(segment) pending = {};
    bool is_allocated = KT_VECTOR_PUSH(pending, (segment){0, detector->count});
    while (is_allocated && pending.count) {
        segment range = pending.items[--pending.count];
        size_t split_index = find_split(detector, range);
        if (split_index)
            is_allocated = KT_VECTOR_PUSH(pending, (segment){split_index, range.end}) &&
                           KT_VECTOR_PUSH(pending, (segment){range.start, split_index});
        else
            is_allocated = KT_VECTOR_PUSH(detector->segments, range);
    }
    KT_VECTOR_FREE(pending);
    return is_allocated;
}

/* Returns the share of the shift that `ramp` has reached at `index`. */
static double get_ramp_progress(const ramp_fit *ramp, size_t index) {
    if (index < ramp->onset)
        return 0;
    return fmin((double)(index - ramp->onset + 1) / (double)(ramp->end - ramp->onset + 1), 1);
}

/* Regresses the filtered values of `window` on the progress of the ramp, in constant time. */
static ramp_fit fit_ramp(const change_detector *detector, segment window, size_t onset,
                         size_t end) {
    double step_count = (double)(end - onset + 1), plateau_length = (double)(window.end - end);
    double inner_count = step_count - 1, length = (double)(window.end - window.start);
    double sum_x = inner_count / 2 + plateau_length;
    double sum_xx = inner_count * (2 * inner_count + 1) / (6 * step_count) + plateau_length;
    double inner_sum = detector->sums[end] - detector->sums[onset];
    double inner_weighted_sum = detector->weighted_sums[end] - detector->weighted_sums[onset];
    double sum_xy = (inner_weighted_sum - (double)(onset - 1) * inner_sum) / step_count +
                    detector->sums[window.end] - detector->sums[end];
    double level = get_level(detector, window);
    double covariance = sum_xy - sum_x * level, variance = sum_xx - sum_x * sum_x / length;
    double shift = covariance / variance;
    return (ramp_fit){onset, end, level - shift * sum_x / length, shift,
                      get_squared_error(detector, window) - shift * covariance};
}

static void update_best_ramp(const change_detector *detector, segment window, size_t onset,
                             size_t end, ramp_fit *best) {
    ramp_fit candidate = fit_ramp(detector, window, onset, end);
    if (candidate.squared_error < best->squared_error)
        *best = candidate;
}

/* Returns the best step in `window`, or the best ramp if that is clearly better. The ramp comes
 * from a coarse grid, refined by coordinate descent. */
static ramp_fit find_best_ramp(const change_detector *detector, segment window) {
    ramp_fit step = fit_ramp(detector, window, window.start + 1, window.start + 1);
    for (size_t i = window.start + 2; i < window.end; i++)
        update_best_ramp(detector, window, i, i, &step);
    ramp_fit best = step;
    size_t stride = (window.end - window.start) / 64 + 1;
    for (size_t onset = window.start + 1; onset < window.end; onset += stride)
        for (size_t end = onset + 1; end < window.end; end += stride)
            update_best_ramp(detector, window, onset, end, &best);
    for (int iteration = 0; stride > 1 && iteration < 4; iteration++) {
        for (size_t onset = window.start + 1; onset <= best.end; onset++)
            update_best_ramp(detector, window, onset, best.end, &best);
        for (size_t end = best.onset; end < window.end; end++)
            update_best_ramp(detector, window, best.onset, end, &best);
    }
    /* The few values of a short ramp fit the noise around a step too easily. */
    double penalty = MODEL_PENALTY * detector->noise * detector->noise;
    return best.squared_error + penalty < step.squared_error ? best : step;
}

/* A swing is a range of indexes into `segments`. */
static segment get_window(const change_detector *detector, segment swing) {
    return (segment){detector->segments.items[swing.start].start,
                     detector->segments.items[swing.end - 1].end};
}

static double get_segment_level(const change_detector *detector, size_t segment_index) {
    return get_level(detector, detector->segments.items[segment_index]);
}

static double get_swing_shift(const change_detector *detector, segment swing) {
    return get_segment_level(detector, swing.end - 1) - get_segment_level(detector, swing.start);
}

/* The likelihood ratio test of a model with `parameter_count` parameters and the squared error
 * `model_error` against a constant. With no degree of freedom left, noise cannot be estimated. */
static bool is_model_significant(double constant_error, double model_error, size_t length,
                                 size_t parameter_count) {
    if (length <= parameter_count)
        return length == 2;
    return (double)(length - parameter_count) * log(constant_error / fmax(model_error, 1e-18)) >
           SIGNIFICANT_Z_SCORE * SIGNIFICANT_Z_SCORE;
}

/* Tests `fit` and the staircase of `swing` on the unfiltered values. Residuals are clipped, so that
 * a few disturbed builds cannot hide a change. */
static bool is_swing_significant(const change_detector *detector, segment swing,
                                 const ramp_fit *fit) {
    segment window = get_window(detector, swing);
    double max_residual =
        fmax(fabs(fit->shift) / (detector->options.has_outliers ? 1 : 2), 3 * detector->noise);
    double ramp_error = 0, staircase_error = 0, max_error = max_residual * max_residual;
    double staircase_gain = get_squared_error(detector, window);
    for (size_t i = swing.start; i < swing.end; i++) {
        segment range = detector->segments.items[i];
        double level = get_level(detector, range);
        staircase_gain -= get_squared_error(detector, range);
        for (size_t index = range.start; index < range.end; index++) {
            double value = detector->series[index] - detector->series[0];
            double fitted = fit->old_level + fit->shift * get_ramp_progress(fit, index);
            ramp_error += fmin(pow(value - fitted, 2), max_error);
            staircase_error += fmin(pow(value - level, 2), max_error);
        }
    }
    size_t length = window.end - window.start, segment_count = swing.end - swing.start;
    double ramp_gain = get_squared_error(detector, window) - fit->squared_error;
    return is_model_significant(ramp_error + ramp_gain, ramp_error, length, 2) ||
           (segment_count > 2 &&
            is_model_significant(staircase_error + staircase_gain, staircase_error, length,
                                 2 * segment_count - 1));
}

/* A short window leaves a model no degrees of freedom, unless it fits exactly. A shift that is
 * large, and OBVIOUS_SHIFT_FACTOR times the median difference of neighbors, needs no model. */
static bool is_obvious_shift(const change_detector *detector, segment window, double shift) {
    size_t difference_count = window.end - window.start - 1;
    if (difference_count >= MAX_SHORT_WINDOW_LENGTH || fabs(shift) < log(1.5))
        return false;
    for (size_t i = 0; i < difference_count; i++)
        detector->scratch[i] =
            fabs(detector->series[window.start + i + 1] - detector->series[window.start + i]);
    return fabs(shift) >
           OBVIOUS_SHIFT_FACTOR * kt_compute_median(detector->scratch, difference_count);
}

/* Returns true if one level of `fit` is too short to tell it from a spike. Interference only adds
 * time, so a short high level at the start is never a change. */
static bool is_possible_spike(const change_detector *detector, segment window,
                              const ramp_fit *fit) {
    size_t middle = (fit->onset + fit->end + 1) / 2;
    if (detector->noise <= MIN_NOISE)
        return false;
    if (middle - window.start < MIN_LEVEL_LENGTH && fit->shift < 0)
        return true;
    bool is_short =
        middle - window.start < MIN_LEVEL_LENGTH || window.end - middle < MIN_LEVEL_LENGTH;
    return is_short && detector->options.has_outliers && fabs(fit->shift) < log(2);
}

static bool add_change(change_detector *detector, segment window, const ramp_fit *fit) {
    kt_change_point change = {window.start, fit->onset, fit->end, window.end, fit->shift};
    return fabs(fit->shift) <= detector->options.min_shift ||
           KT_VECTOR_PUSH(*detector->changes, change);
}

/* Adds the segments of `swing` as one ramp, if they span `min_shift`. */
static bool add_ramp(change_detector *detector, segment swing) {
    if (fabs(get_swing_shift(detector, swing)) <= detector->options.min_shift)
        return true;
    segment window = get_window(detector, swing);
    ramp_fit fit = find_best_ramp(detector, window);
    return add_change(detector, window, &fit);
}

/* Adds each step of `swing` that exceeds `min_shift` alone, and ramps for the rest. */
static bool add_steps(change_detector *detector, segment swing) {
    size_t ramp_start = swing.start;
    for (size_t i = swing.start + 1; i < swing.end; i++) {
        segment pair = {i - 1, i + 1};
        double shift = get_swing_shift(detector, pair);
        if (fabs(shift) <= detector->options.min_shift)
            continue;
        size_t onset = detector->segments.items[i].start;
        ramp_fit step = {.onset = onset, .end = onset, .shift = shift};
        if (!add_ramp(detector, (segment){ramp_start, i}) ||
            !add_change(detector, get_window(detector, pair), &step))
            return false;
        ramp_start = i;
    }
    return add_ramp(detector, (segment){ramp_start, swing.end});
}

static bool add_swing(change_detector *detector, segment swing) {
    segment window = get_window(detector, swing);
    ramp_fit fit = find_best_ramp(detector, window);
    bool is_significant = is_swing_significant(detector, swing, &fit) ||
                          is_obvious_shift(detector, window, fit.shift);
    if (!is_significant || is_possible_spike(detector, window, &fit))
        return true;
    double staircase_error = 0;
    for (size_t i = swing.start; i < swing.end; i++)
        staircase_error += get_squared_error(detector, detector->segments.items[i]) +
                           MODEL_PENALTY * detector->noise * detector->noise;
    return fit.squared_error <= staircase_error ? add_change(detector, window, &fit)
                                                : add_steps(detector, swing);
}

/* The zigzag algorithm. A swing runs from one extreme to the next; the first and the last are
 * extended to the ends of the series, which lie within `min_shift` of those extremes. */
static bool add_swings(change_detector *detector) {
    size_t swing_start = 0, min_index = 0, max_index = 0;
    int direction = 0;
    for (size_t i = 1; i < detector->segments.count; i++) {
        double level = get_segment_level(detector, i);
        min_index = level < get_segment_level(detector, min_index) ? i : min_index;
        max_index = level > get_segment_level(detector, max_index) ? i : max_index;
        double min_shift = detector->options.min_shift;
        bool turns_up =
            direction <= 0 && level - get_segment_level(detector, min_index) > min_shift;
        bool turns_down =
            direction >= 0 && get_segment_level(detector, max_index) - level > min_shift;
        if (!turns_up && !turns_down)
            continue;
        size_t extreme_index = turns_up ? min_index : max_index;
        if (direction && !add_swing(detector, (segment){swing_start, extreme_index + 1}))
            return false;
        swing_start = direction ? extreme_index : 0;
        direction = turns_up ? 1 : -1;
        min_index = max_index = i;
    }
    return !direction || add_swing(detector, (segment){swing_start, detector->segments.count});
}

bool kt_find_change_points(const double *series, size_t count, kt_change_point_options options,
                           kt_change_points *changes) {
    if (count < 2)
        return true;
    double *buffer = calloc(4 * (count + 1), sizeof *buffer);
    if (!buffer)
        return false;
    change_detector detector = {.series = series,
                                .count = count,
                                .options = options,
                                .sums = buffer,
                                .weighted_sums = buffer + (count + 1),
                                .square_sums = buffer + 2 * (count + 1),
                                .scratch = buffer + 3 * (count + 1),
                                .changes = changes};
    detector.noise = estimate_noise(&detector);
    compute_filtered_sums(&detector);
    bool is_allocated = find_segments(&detector) && add_swings(&detector);
    KT_VECTOR_FREE(detector.segments);
    free(buffer);
    return is_allocated;
}

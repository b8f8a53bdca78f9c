#include "analysis/stats.h"

#include "analysis/distribution.h"
#include "analysis/key_sort.h"
#include "analysis/series.h"
#include "analysis/span_groups.h"
#include "base/error.h"

/* `context` points to a bool that selects the self time instead of the total. */
static uint64_t get_descending_time(const void *item, void *context) {
    const kt_span_group *group = item;
    return ~(*(const bool *)context ? group->self_ticks : group->total_ticks);
}

static int compare_groups(const void *left_group, const void *right_group, void *context) {
    const kt_span_group *left = left_group, *right = right_group;
    int order = KT_COMPARE(get_descending_time(left, context), get_descending_time(right, context));
    return order ? order
                 : KT_COMPARE(kt_pack_u32_pair(left->name, left->origin),
                              kt_pack_u32_pair(right->name, right->origin));
}

/* Returns false if memory is exhausted. */
static bool sort_groups(kt_span_groups *groups, bool is_by_self_time) {
    return kt_sort_by_key(groups->list.items, groups->list.count, sizeof(kt_span_group),
                          get_descending_time, compare_groups, &is_by_self_time);
}

/* Like kt_distribution_compute, but returns all zero without values. */
static kt_distribution compute_distribution(const kt_u64_vector *values) {
    return values->count ? kt_distribution_compute(values) : (kt_distribution){};
}

static bool allocate_rows(kt_stats *stats) {
    stats->groups = calloc(stats->group_count + 1, sizeof *stats->groups);
    stats->series = calloc(stats->series_count + 1, sizeof *stats->series);
    stats->tracks = calloc(stats->track_count + 1, sizeof *stats->tracks);
    stats->track_name_buffers = calloc(stats->track_count + 1, sizeof *stats->track_name_buffers);
    return stats->groups && stats->series && stats->tracks && stats->track_name_buffers;
}

static void fill_rows(kt_stats *stats, const kt_metadata *metadata, const kt_aggregate *aggregate) {
    for (size_t i = 0; i < stats->group_count; i++) {
        const kt_span_group *group = &aggregate->groups.list.items[i];
        stats->groups[i] = kt_span_group_to_row(metadata, group);
        stats->groups[i].origin = kt_metadata_get_origin_display_name(metadata, group->origin);
    }
    for (size_t i = 0; i < stats->track_count; i++)
        stats->tracks[i] = kt_track_group_to_row(metadata, &aggregate->track_groups.list.items[i],
                                                 stats->track_name_buffers[i]);
    for (size_t i = 0; i < stats->series_count; i++)
        stats->series[i] =
            kt_series_to_row(metadata, &aggregate->series.items[i], aggregate->sums.frame_count);
}

bool kt_stats_init_from_aggregate(kt_stats *stats, const kt_selection *selection,
                                  kt_aggregate *aggregate, uint64_t row_limit) {
    const kt_recording *recording = selection->recording;
    const kt_frame_sums *sums = &aggregate->sums;
    *stats = (kt_stats){.recording = kt_recording_describe(recording),
                        .ticks_per_us = recording->ticks_per_us,
                        .duration_ticks = selection->is_unfiltered
                                              ? recording->last_ticks - recording->first_ticks
                                              : selection->extent.duration_us,
                        .sums = *sums,
                        .work = compute_distribution(&aggregate->work_ticks),
                        .has_loop = recording->has_loop,
                        .group_count = kt_min(aggregate->groups.list.count, row_limit),
                        .total_group_count = aggregate->groups.list.count,
                        .series_count = aggregate->series.count,
                        .track_count = kt_min(aggregate->track_groups.list.count, row_limit),
                        .total_track_count = aggregate->track_groups.list.count};
    if (recording->has_loop)
        stats->gap_busy_ticks = kt_subtract_saturating(
            sums->gap_ticks, kt_add_saturating(sums->gap_handler_ticks, sums->gap_sleep_ticks));
    stats->burn_count = kt_selection_count_burns(selection, &stats->burn_frame_count);
    if (!allocate_rows(stats) || !sort_groups(&aggregate->groups, false) ||
        !sort_groups(&aggregate->track_groups, true)) {
        kt_stats_free(stats);
        return false;
    }
    fill_rows(stats, &recording->metadata, aggregate);
    return true;
}

unsigned kt_stats_get_aggregate_flags(const kt_recording *recording) {
    return KT_STATS_AGGREGATE_FLAGS |
           (kt_recording_get_frame_count(recording) ? 0U : KT_AGGREGATE_TRACKS);
}

bool kt_stats_compute(kt_stats *stats, const kt_recording *recording, const kt_scope *scope,
                      uint64_t row_limit, kt_error *error) {
    *stats = (kt_stats){};
    kt_selection selection;
    if (!kt_selection_init(recording, scope, &selection, error))
        return false;
    kt_aggregate aggregate;
    bool is_successful = kt_aggregate_compute(
        &aggregate, &selection, kt_stats_get_aggregate_flags(recording), nullptr, error);
    if (is_successful && !kt_stats_init_from_aggregate(stats, &selection, &aggregate, row_limit))
        is_successful = kt_fail_memory(error);
    kt_aggregate_free(&aggregate);
    kt_selection_free(&selection);
    return is_successful;
}

void kt_stats_free(kt_stats *stats) {
    free(stats->groups);
    free(stats->series);
    free(stats->tracks);
    free(stats->track_name_buffers);
    *stats = (kt_stats){};
}

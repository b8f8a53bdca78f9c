#include "metrics/run.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/text.h"
#include "io/file.h"

#include <inttypes.h>

kt_metric_id kt_run_get_primary_metric(const kt_run *run) {
    static constexpr kt_metric_id PRIMARY_METRICS[KT_RUN_KIND_COUNT] = {
        [KT_RUN_FRAMES] = KT_METRIC_WORK,
        [KT_RUN_TRACE] = KT_METRIC_TOTAL_SELF,
        [KT_RUN_PROFILE] = KT_METRIC_PROFILE_TOTAL,
        [KT_RUN_PROFILE_PER_FRAME] = KT_METRIC_PROFILE_TOTAL_PER_FRAME,
        [KT_RUN_PROFILE_PER_SECOND] = KT_METRIC_PROFILE_TOTAL_PER_SECOND};
    return PRIMARY_METRICS[run->kind];
}

kt_metric_id kt_run_get_share_metric(const kt_run *run, kt_metric_family family) {
    if (family == KT_FAMILY_FUNCTION)
        return (kt_metric_id)(KT_METRIC_FUNCTION_SELF + (run->kind - KT_RUN_PROFILE));
    return family == KT_FAMILY_SPAN && run->kind == KT_RUN_TRACE ? KT_METRIC_SPAN_TOTAL
                                                                 : KT_METRIC_COUNT;
}

const kt_metric_set *kt_run_get_subset(const kt_run *run, kt_frame_subset subset) {
    if (subset == KT_SUBSET_ALL || run->sets[subset].groups.count)
        return &run->sets[subset];
    if (run->kind != KT_RUN_FRAMES)
        return nullptr;
    double frame_count = kt_run_get_value(run, KT_METRIC_FRAMES);
    double burn_frame_count = kt_run_get_value(run, KT_METRIC_BURN_FRAMES);
    bool is_whole_run = burn_frame_count == (subset == KT_SUBSET_BURN ? frame_count : 0);
    return is_whole_run ? &run->sets[KT_SUBSET_ALL] : nullptr;
}

bool kt_run_copy_text(kt_run *run, kt_text text, kt_text *destination, kt_error *error) {
    *destination = text;
    return kt_check_allocation(kt_arena_copy_text(&run->sets[KT_SUBSET_ALL].arena, destination),
                               error);
}

static bool fail_unusable(const kt_run *run, const char *cause, const char *remedy,
                          kt_error *error) {
    return kt_fail(error, KT_ERR_FORMAT, "%s: %s, so it cannot be evaluated; %s",
                   kt_get_input_display_name(run->path.data), cause, remedy);
}

bool kt_run_check_usable(const kt_run *run, kt_error *error) {
    const kt_import_counters *counters = &run->import_counters;
    if (run->damage.cut_off || counters->counts[KT_SKIP_TRUNCATED_TAIL]) {
        char cause[64];
        kt_snprintf(cause, sizeof cause, "cut off at byte %" PRIu64,
                    counters->counts[KT_SKIP_TRUNCATED_TAIL]
                        ? counters->first_positions[KT_SKIP_TRUNCATED_TAIL]
                        : run->damage.pending_offset);
        return fail_unusable(run, cause, "record it again, and let the app exit before comparing",
                             error);
    }
    if (run->kind == KT_RUN_FRAMES && kt_run_get_value(run, KT_METRIC_FRAMES) == 0)
        return fail_unusable(run, "no frames", "record it again, and check that the app draws",
                             error);
    if (run->lacks_clock)
        return fail_unusable(run, "no clock (every time is 0)",
                             "record it again with a runner that has a clock, such as "
                             "`kui run --headless`",
                             error);
    if (run->kind != KT_RUN_FRAMES && run->sets[KT_SUBSET_ALL].groups.count < 2)
        return fail_unusable(
            run, run->kind == KT_RUN_TRACE ? "no spans are selected" : "no samples",
            run->kind == KT_RUN_TRACE ? "widen the range or record it again" : "record it again",
            error);
    return true;
}

static const char *get_kind_description(kt_run_kind kind) {
    static const char *const DESCRIPTIONS[KT_RUN_KIND_COUNT] = {
        [KT_RUN_FRAMES] = "a recording of frames",
        [KT_RUN_TRACE] = "a trace with no frames",
        [KT_RUN_PROFILE] = "a profile",
        [KT_RUN_PROFILE_PER_FRAME] = "a profile per frame",
        [KT_RUN_PROFILE_PER_SECOND] = "a profile per second"};
    return DESCRIPTIONS[kind];
}

/* A name is "UNIT" or "UNIT (SAMPLE TYPE)". Sample types must agree only where both are known. */
static bool have_comparable_weights(kt_text left, kt_text right) {
    kt_text shorter = left.size < right.size ? left : right;
    kt_text longer = left.size < right.size ? right : left;
    return kt_text_starts_with(longer, shorter) &&
           (longer.size == shorter.size ||
            kt_text_starts_with(kt_text_remove_prefix(longer, shorter.size), KT_TEXT(" (")));
}

bool kt_run_check_comparable(const kt_run *run, const char *path, const kt_run *other,
                             const char *other_path, kt_error *error) {
    const char *name = kt_get_input_display_name(path);
    const char *other_name = kt_get_input_display_name(other_path);
    if (run->kind != other->kind)
        return kt_fail(error, KT_ERR_FORMAT, "%s is %s and %s is %s, so they cannot be compared%s",
                       name, get_kind_description(run->kind), other_name,
                       get_kind_description(other->kind),
                       kt_run_kind_is_profile(run->kind) && kt_run_kind_is_profile(other->kind)
                           ? "; give both a frame count or a duration, or neither"
                           : "");
    if (!have_comparable_weights(run->weight_name, other->weight_name))
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s measures '%s' and %s measures '%s', so they cannot be compared", name,
                       run->weight_name.data, other_name, other->weight_name.data);
    return true;
}

void kt_run_free(kt_run *run) {
    for (size_t i = 0; i < KT_SUBSET_COUNT; i++)
        kt_metric_set_free(&run->sets[i]);
    *run = (kt_run){};
}

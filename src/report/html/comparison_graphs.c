#include "report/html/comparison_graphs.h"

#include "analysis/call_tree_loader.h"
#include "base/c_locale.h"
#include "base/error.h"
#include "calltree/call_tree.h"
#include "calltree/transform.h"
#include "import/detect.h"
#include "import/profile/builder.h"
#include "index/frame_table.h"
#include "index/recording.h"
#include "index/recording_open.h"
#include "io/file.h"
#include "io/json_writer.h"
#include "metrics/recording_metrics.h"
#include "regression/build.h"
#include "render/units.h"
#include "report/flame/caption.h"
#include "report/html/call_data.h"
#include "timeline/selection.h"

#include <sys/stat.h>

static constexpr size_t BIN_COUNT = 80;
static constexpr double MIN_BINNED_MS = 0.001;
/* The factor by which the axis extends past the extreme values. */
static constexpr double AXIS_MARGIN = 1.15;

/* Zero-initialize before use. */
typedef struct run_samples {
    kt_tree tree;
    KT_VECTOR(double) work_ms[KT_DIFF_SIDE_COUNT];
    char side_names[KT_DIFF_SIDE_COUNT][320];
    double budget_ms; /* Of the last run that has one, or 0. */
} run_samples;

static kt_tree_side get_tree_side(kt_diff_side side) {
    return side == KT_DIFF_BEFORE ? KT_TREE_BEFORE : KT_TREE_AFTER;
}

static bool can_reread_runs(const kt_build *build) {
    for (size_t i = 0; i < build->runs.count; i++) {
        const char *path = build->runs.items[i].path.data;
        struct stat status;
        if (kt_path_is_stdio(path) || stat(path, &status) || !S_ISREG(status.st_mode))
            return false;
    }
    return !build->is_baseline;
}

[[nodiscard]] static bool add_selection(run_samples *samples, kt_diff_side side,
                                        const kt_selection *selection, kt_error *error) {
    const kt_recording *recording = selection->recording;
    if (recording->budget_ticks != KT_ABSENT)
        samples->budget_ms =
            kt_convert_to_ms((double)recording->budget_ticks, recording->ticks_per_us);
    for (size_t i = selection->first_frame_index; i < selection->end_frame_index; i++) {
        const kt_frame *frame = kt_recording_get_frame(recording, i);
        if (!kt_selection_has_frame(selection, i) || !frame->is_finished)
            continue;
        double work_ms = kt_convert_to_ms((double)kt_frame_get_partial_work_ticks(frame),
                                          recording->ticks_per_us);
        if (!KT_VECTOR_PUSH(samples->work_ms[side], fmax(work_ms, MIN_BINNED_MS)))
            return kt_fail_memory(error);
    }
    return kt_tree_add_recording(&samples->tree, get_tree_side(side), selection, 0, error);
}

[[nodiscard]] static bool add_run(run_samples *samples, kt_diff_side side, const char *path,
                                  const kt_build_options *options, kt_error *error) {
    const kt_open_options *open_options = &options->open_options;
    kt_input input;
    if (!kt_input_open(&input, path, open_options->format, open_options->progress, error))
        return false;
    if (kt_input_is_profile(&input)) {
        kt_profile_request request = {.side = get_tree_side(side),
                                      .options = options->profile_options};
        /* The first read has reported the notes and warnings. */
        request.options.message_handler = (kt_message_handler){};
        bool is_added = kt_tree_add_profile(&samples->tree, &input, &request, error);
        kt_input_close(&input);
        return is_added;
    }
    kt_recording *recording = kt_recording_open_input(&input, open_options, error);
    if (!recording)
        return false;
    kt_selection selection = {};
    bool is_added = kt_run_scope_select(recording, &options->scope, &selection, error) &&
                    add_selection(samples, side, &selection, error);
    kt_selection_free(&selection);
    kt_recording_free(recording);
    return is_added;
}

static bool has_rates(const kt_tree *tree) {
    return tree->is_per_frame || tree->is_per_second;
}

/* Names each side after its build, and compares totals as means over the runs. */
static void describe_sides(run_samples *samples, const kt_diff *diff) {
    kt_tree *tree = &samples->tree;
    for (kt_diff_side side = 0; side < KT_DIFF_SIDE_COUNT; side++) {
        kt_tree_input *input = &tree->inputs[get_tree_side(side)];
        const kt_build *build = &diff->builds[side];
        if (build->is_directory) {
            kt_snprintf(samples->side_names[side], sizeof samples->side_names[side],
                        "%.*s, sum of %zu runs", (int)strcspn(kt_get_file_name(build->name), "/"),
                        kt_get_file_name(build->name), build->run_count);
            input->name = samples->side_names[side];
        }
        if (!has_rates(tree))
            input->scale /= (double)build->run_count;
    }
}

[[nodiscard]] static bool read_runs(run_samples *samples, const kt_diff *diff,
                                    const kt_build_options *options, kt_error *error) {
    if (!kt_tree_init(&samples->tree, error))
        return false;
    for (kt_diff_side side = 0; side < KT_DIFF_SIDE_COUNT; side++) {
        const kt_build *build = &diff->builds[side];
        for (size_t i = 0; i < build->runs.count; i++)
            if (!add_run(samples, side, build->runs.items[i].path.data, &options[side], error))
                return false;
    }
    if (!kt_tree_finalize(&samples->tree, &(kt_tree_transform){}, error))
        return false;
    describe_sides(samples, diff);
    return true;
}

/* Adds Distributions of viewer/comparison_sections.js. */
static void add_histograms(kt_html_document *document, const run_samples *samples) {
    double min_ms = samples->budget_ms > 0 ? samples->budget_ms : INFINITY;
    double max_ms = samples->budget_ms;
    for (kt_diff_side side = 0; side < KT_DIFF_SIDE_COUNT; side++) {
        for (size_t i = 0; i < samples->work_ms[side].count; i++) {
            min_ms = fmin(min_ms, samples->work_ms[side].items[i]);
            max_ms = fmax(max_ms, samples->work_ms[side].items[i]);
        }
    }
    min_ms /= AXIS_MARGIN;
    double log_bin_width = log(max_ms * AXIS_MARGIN / min_ms) / BIN_COUNT;
    kt_json object = kt_json_add_object(document->data, "distributions");
    kt_json_add_double(object, "budget", samples->budget_ms > 0 ? samples->budget_ms : NAN);
    kt_json edges = kt_json_add_array(object, "edges");
    for (size_t i = 0; i <= BIN_COUNT; i++)
        kt_json_add_double(edges, nullptr, min_ms * exp(log_bin_width * (double)i));
    kt_json sides = kt_json_add_array(object, "sides");
    for (kt_diff_side side = 0; side < KT_DIFF_SIDE_COUNT; side++) {
        size_t counts[BIN_COUNT] = {}, frame_count = samples->work_ms[side].count;
        for (size_t i = 0; i < frame_count; i++) {
            double bin = log(samples->work_ms[side].items[i] / min_ms) / log_bin_width;
            counts[kt_min((size_t)bin, BIN_COUNT - 1)]++;
        }
        kt_json entry = kt_json_add_object(sides, nullptr);
        kt_json_add_string(entry, "label", side == KT_DIFF_BEFORE ? "before" : "after");
        kt_json_add_u64(entry, "frameCount", frame_count);
        kt_json count_array = kt_json_add_array(entry, "counts");
        for (size_t i = 0; i < BIN_COUNT; i++)
            kt_json_add_u64(count_array, nullptr, counts[i]);
    }
}

bool kt_html_add_comparison_graphs(kt_html_document *document, const kt_diff *diff,
                                   const kt_build_options options[KT_DIFF_SIDE_COUNT],
                                   kt_error *error) {
    if (!can_reread_runs(&diff->builds[KT_DIFF_BEFORE]) ||
        !can_reread_runs(&diff->builds[KT_DIFF_AFTER])) {
        kt_output_write_string(&document->text_buffer,
                               "There are no graphs: they need the files of both sides, not a "
                               "baseline or a pipe.");
        kt_html_document_flush_note(document);
        return true;
    }
    run_samples samples = {};
    bool is_read = read_runs(&samples, diff, options, error);
    if (is_read && samples.work_ms[KT_DIFF_BEFORE].count && samples.work_ms[KT_DIFF_AFTER].count)
        add_histograms(document, &samples);
    if (is_read)
        kt_html_add_flame_graph(document, &samples.tree);
    if (is_read && diff->rule == KT_RULE_RUNS && !has_rates(&samples.tree)) {
        kt_output_write_string(&document->text_buffer,
                               "The frames and findings of the flame graph are means per run.");
        kt_html_document_flush_note(document);
    }
    kt_tree_free(&samples.tree);
    for (kt_diff_side side = 0; side < KT_DIFF_SIDE_COUNT; side++)
        KT_VECTOR_FREE(samples.work_ms[side]);
    return is_read;
}

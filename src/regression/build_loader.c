#include "regression/build_loader.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "import/detect.h"
#include "index/recording.h"
#include "index/recording_open.h"
#include "io/file.h"
#include "io/input_file.h"
#include "metrics/profile_metrics.h"
#include "metrics/run.h"
#include "regression/baseline_reader.h"
#include "regression/run_discovery.h"
#include "timeline/selection.h"

#include <assert.h>
#include <inttypes.h>
#include <xxhash.h>

typedef struct build_loader {
    kt_build *build;
    const kt_build_options *options;
} build_loader;

static void write_text_setting(kt_output *output, const char *name, const char *value) {
    if (value)
        kt_output_printf(output, ", %s '%s'", name, value);
}

/* Returns the first track pattern after `previous`, which may be null, in byte order; or null. */
static const char *find_next_track_pattern(const kt_open_options *options, const char *previous) {
    const char *next = nullptr;
    for (size_t i = 0; i < options->track_pattern_count; i++) {
        const char *pattern = options->track_patterns[i];
        if (pattern && (!previous || strcmp(pattern, previous) > 0) &&
            (!next || strcmp(pattern, next) < 0))
            next = pattern;
    }
    return next;
}

/* Writes ", " before each setting. Baselines store this text, so its wording may not change. */
static void write_settings(kt_output *output, const kt_build_options *options) {
    const kt_scope *scope = &options->scope.scope;
    const kt_open_options *open_options = &options->open_options;
    if (options->scope.warmup_frame_count)
        kt_output_printf(output, ", warmup %" PRIu64, options->scope.warmup_frame_count);
    if (scope->range != KT_RANGE_WHOLE)
        kt_output_printf(output, ", %s %" PRIu64 ":%" PRIu64,
                         scope->range == KT_RANGE_FRAMES ? "frames" : "microseconds", scope->from,
                         scope->to);
    for (size_t i = 0; i < scope->verdict_count; i++)
        kt_output_printf(output, ", verdict %u", scope->verdicts[i]);
    if (scope->hide_unchanged)
        kt_output_write_string(output, ", unchanged frames hidden");
    if (open_options->frame_budget_ns)
        kt_output_printf(output, ", frame budget %" PRIu64 " ns", open_options->frame_budget_ns);
    write_text_setting(output, "frame span", open_options->frame_span);
    write_text_setting(output, "frame mark", open_options->frame_mark);
    write_text_setting(output, "label", open_options->label_argument);
    for (const char *pattern = nullptr; (pattern = find_next_track_pattern(open_options, pattern));)
        write_text_setting(output, "track", pattern);
}

static bool store_settings(kt_build *build, const kt_build_options *options, kt_error *error) {
    if ((options->scope.scope.verdict_count &&
         !kt_check_not_null(options->scope.scope.verdicts, "scope.verdicts", error)) ||
        (options->open_options.track_pattern_count &&
         !kt_check_not_null(options->open_options.track_patterns, "open_options.track_patterns",
                            error)))
        return false;
    kt_output output;
    kt_output_init(&output);
    write_settings(&output, options);
    kt_text text = kt_output_get_text(&output);
    build->settings = kt_text_remove_prefix(text, text.size ? strlen(", ") : 0);
    bool is_stored =
        kt_output_check(&output, error) &&
        kt_check_allocation(kt_arena_copy_text(&build->arena, &build->settings), error);
    kt_output_free(&output);
    return is_stored;
}

static bool hash_content(const kt_input_file *file, uint64_t *hash, kt_error *error) {
    static constexpr size_t CHUNK_SIZE = 256 << 10;
    kt_byte_vector chunk = {};
    bool is_read = true;
    for (uint64_t offset = 0; is_read && offset < file->size; offset += CHUNK_SIZE) {
        size_t size = kt_min(CHUNK_SIZE, file->size - offset);
        is_read = kt_input_file_read(file, offset, size, &chunk, error);
        if (is_read)
            *hash = XXH3_64bits_withSeed(chunk.items, size, *hash);
    }
    KT_VECTOR_FREE(chunk);
    return is_read;
}

static bool has_timeline_settings(const kt_build_options *options) {
    const kt_open_options *open_options = &options->open_options;
    return options->scope.warmup_frame_count || !kt_scope_is_unfiltered(&options->scope.scope) ||
           open_options->track_pattern_count || open_options->label_argument ||
           open_options->frame_span || open_options->frame_mark || open_options->frame_budget_ns;
}

static bool measure_input(kt_run *run, kt_input *input, const kt_build_options *options,
                          kt_error *error) {
    if (kt_input_is_baseline(input))
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: a baseline is a whole build, not one run of a directory; name the "
                       "baseline files themselves",
                       input->file.name);
    run->trailing_data_offset = input->file.trailing_data_offset;
    if (kt_input_is_profile(input)) {
        if (has_timeline_settings(options))
            return kt_fail(
                error, KT_ERR_ARGUMENT,
                "%s: a profile has no frames, times, tracks or labels, so the options for "
                "those cannot apply to it",
                input->file.name);
        return kt_run_measure_profile(run, input, &options->open_options, &options->profile_options,
                                      error);
    }
    bool is_rereadable =
        S_ISREG(input->file.original_stat.st_mode) && !kt_path_is_stdio(run->path.data);
    kt_recording *recording = kt_recording_open_input(input, &options->open_options, error);
    if (!recording)
        return false;
    if (!recording->is_imported && kt_recording_get_frame_count(recording) &&
        (is_rereadable || options->is_never_completed))
        run->deferred_flags = (uint8_t)(options->measure_flags & options->deferrable_flags);
    bool is_measured =
        kt_run_measure_recording(run, recording, &options->scope,
                                 options->measure_flags & ~(unsigned)run->deferred_flags, error);
    if (is_measured &&
        (kt_run_get_subset(run, KT_SUBSET_BURN) || kt_run_get_subset(run, KT_SUBSET_OTHER)))
        run->deferred_flags &= (uint8_t)~KT_MEASURE_BURN_SUBSETS;
    kt_recording_free(recording);
    return is_measured;
}

static bool open_input(kt_input *input, const char *path, const kt_build_options *options,
                       kt_error *error) {
    const kt_open_options *open_options = &options->open_options;
    if (!kt_input_open(input, path, open_options->format, open_options->progress, error))
        return false;
    /* An explicit format is meant for the runs, so a baseline beside them remains one. */
    if (!open_options->format || kt_input_detect_baseline(input, error))
        return true;
    kt_input_close(input);
    return false;
}

static bool measure_directory_run(void *context, size_t index, kt_error *error) {
    const build_loader *loader = context;
    kt_run *run = &loader->build->runs.items[index];
    kt_input input;
    if (!open_input(&input, run->path.data, loader->options, error))
        return false;
    bool is_measured = hash_content(&input.file, &run->content_hash, error) &&
                       measure_input(run, &input, loader->options, error);
    kt_input_close(&input);
    return is_measured;
}

static bool is_duplicate_run(const kt_build *build, size_t run_index) {
    for (size_t earlier_index = 0; earlier_index < run_index; earlier_index++) {
        size_t equal_count = 0;
        for (size_t i = 0; i < build->scenarios.count; i++) {
            const kt_run *runs = kt_build_get_runs(build, i);
            equal_count += runs[earlier_index].content_hash == runs[run_index].content_hash;
        }
        if (equal_count == build->scenarios.count)
            return true;
    }
    return false;
}

static void remove_duplicate_runs(kt_build *build) {
    assert(build->run_count > 0);
    bool is_duplicate[KT_MAX_RUNS];
    for (size_t i = 0; i < build->run_count; i++) {
        is_duplicate[i] = is_duplicate_run(build, i);
        build->duplicate_count += is_duplicate[i];
    }
    size_t retained_count = 0;
    for (size_t i = 0; i < build->runs.count; i++) {
        if (is_duplicate[i % build->run_count])
            kt_run_free(&build->runs.items[i]);
        else
            build->runs.items[retained_count++] = build->runs.items[i];
    }
    build->runs.count = retained_count;
    build->run_count -= build->duplicate_count;
}

static bool load_directory(kt_build *build, const kt_build_options *options, kt_error *error) {
    build->is_directory = true;
    build_loader loader = {build, options};
    if (!kt_build_discover_runs(build, build->name, error) ||
        !kt_thread_pool_run(options->open_options.thread_pool, build->runs.count,
                            measure_directory_run, &loader, error))
        return false;
    remove_duplicate_runs(build);
    return true;
}

static bool load_baseline(kt_build *build, const kt_input *input, const kt_build_options *options,
                          kt_error *error) {
    kt_text requested_settings = build->settings;
    if (!kt_baseline_read(build, &input->file, options->measure_flags & KT_MEASURE_BURN_SUBSETS,
                          error))
        return false;
    if (!requested_settings.size || kt_text_equals(requested_settings, build->settings))
        return true;
    return kt_fail(
        error, KT_ERR_FORMAT,
        "%s: this baseline was not measured with %s; create it again with the same options",
        input->file.name, requested_settings.data);
}

static bool load_single_run(kt_build *build, kt_input *input, const kt_build_options *options,
                            kt_error *error) {
    build->run_count = 1;
    if (!KT_VECTOR_PUSH(build->scenarios, KT_TEXT("")))
        return kt_fail_memory(error);
    return kt_build_add_run_path(build, build->name, error) &&
           measure_input(build->runs.items, input, options, error);
}

static bool load_build(kt_build *build, const char *path, const kt_build_options *options,
                       kt_error *error) {
    kt_text name = kt_text_of(path);
    if (!kt_arena_copy_text(&build->arena, &name))
        return kt_fail_memory(error);
    build->name = name.data;
    if (!store_settings(build, options, error))
        return false;
    if (kt_path_is_directory(path))
        return load_directory(build, options, error);
    kt_input input;
    if (!open_input(&input, path, options, error))
        return false;
    bool is_loaded = kt_input_is_baseline(&input) ? load_baseline(build, &input, options, error)
                                                  : load_single_run(build, &input, options, error);
    kt_input_close(&input);
    return is_loaded;
}

bool kt_build_load(kt_build *build, const char *path, const kt_build_options *options,
                   kt_error *error) {
    *build = (kt_build){};
    if (load_build(build, path, options, error))
        return true;
    kt_build_free(build);
    return false;
}

static bool complete_run(void *context, size_t index, kt_error *error) {
    const build_loader *loader = context;
    kt_run *run = &loader->build->runs.items[index];
    if (!(run->deferred_flags & ~loader->options->deferrable_flags))
        return true;
    kt_input input;
    if (!open_input(&input, run->path.data, loader->options, error))
        return false;
    kt_run_free(run);
    bool is_measured = kt_run_copy_text(run, kt_text_of(input.file.path), &run->path, error) &&
                       measure_input(run, &input, loader->options, error);
    kt_input_close(&input);
    return is_measured;
}

bool kt_build_complete(kt_build *build, const kt_build_options *options, unsigned flags,
                       kt_error *error) {
    kt_build_options complete_options = *options;
    complete_options.deferrable_flags &= ~flags;
    build_loader loader = {build, &complete_options};
    return kt_thread_pool_run(options->open_options.thread_pool, build->runs.count, complete_run,
                              &loader, error);
}

#include "regression/run_discovery.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/text.h"
#include "import/detect.h"
#include "io/file.h"
#include "kuitrace/limits.h"
#include "metrics/run.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

/* In increasing order of preference as inputs. */
typedef enum entry_kind : uint8_t {
    ENTRY_DIRECTORY,
    ENTRY_UNKNOWN_FILE,
    ENTRY_INPUT_FILE,
    ENTRY_RECORDING
} entry_kind;

typedef struct directory_entry {
    const char *path;
    const char *name; /* The end of `path`. */
    entry_kind kind;
} directory_entry;

typedef KT_VECTOR(directory_entry) entry_list;

bool kt_path_is_directory(const char *path) {
    struct stat status;
    return !kt_path_is_stdio(path) && !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* Returns the length of `name` without ".kuitrace" or ".kuitrace.gz". */
static size_t get_stem_length(const char *name) {
    size_t length = strlen(name);
    if (kt_path_has_suffix(name, length, ".kuitrace"))
        return length - strlen(".kuitrace");
    if (kt_path_has_suffix(name, length, ".kuitrace.gz"))
        return length - strlen(".kuitrace.gz");
    return length;
}

static entry_kind classify_entry(const char *path) {
    if (kt_path_is_directory(path))
        return ENTRY_DIRECTORY;
    if (path[get_stem_length(path)])
        return ENTRY_RECORDING;
    return kt_path_has_input_extension(path) ? ENTRY_INPUT_FILE : ENTRY_UNKNOWN_FILE;
}

static bool add_entry(entry_list *entries, kt_arena *arena, const char *directory,
                      const char *name) {
    size_t directory_length = strlen(directory), path_size = directory_length + strlen(name) + 2;
    const char *separator = kt_path_has_suffix(directory, directory_length, "/") ? "" : "/";
    char *path;
    if (!KT_ARENA_ALLOCATE(arena, path, path_size))
        return false;
    kt_snprintf(path, path_size, "%s%s%s", directory, separator, name);
    directory_entry entry = {path, path + directory_length + strlen(separator),
                             classify_entry(path)};
    return KT_VECTOR_PUSH(*entries, entry);
}

static int compare_entries(const void *left, const void *right) {
    return strcmp(((const directory_entry *)left)->name, ((const directory_entry *)right)->name);
}

/* Replaces `entries` with the visible entries of `directory`, sorted by name. */
static bool read_directory(const char *directory, entry_list *entries, kt_arena *arena,
                           kt_error *error) {
    DIR *stream = opendir(directory);
    if (!stream)
        return kt_fail_system(error, directory, errno);
    entries->count = 0;
    bool is_allocated = true;
    const struct dirent *entry;
    while (errno = 0, is_allocated && (entry = readdir(stream)))
        is_allocated =
            entry->d_name[0] == '.' || add_entry(entries, arena, directory, entry->d_name);
    int error_number = errno;
    closedir(stream);
    if (error_number)
        return kt_fail_system(error, directory, error_number);
    KT_VECTOR_SORT(*entries, compare_entries);
    return kt_check_allocation(is_allocated, error);
}

/* Returns whether entry `index` and a recording in `entries` have the same name up to the first
 * dot. */
static bool is_export_of_recording(const entry_list *entries, size_t index) {
    const char *name = entries->items[index].name;
    size_t prefix_length = strcspn(name, ".") + 1;
    size_t first_index = index;
    while (first_index && !strncmp(entries->items[first_index - 1].name, name, prefix_length))
        first_index--;
    for (size_t i = first_index;
         i < entries->count && !strncmp(entries->items[i].name, name, prefix_length); i++)
        if (entries->items[i].kind == ENTRY_RECORDING)
            return true;
    return false;
}

/* Recordings take precedence over inputs of other formats. Counts those in `build`, and fails if
 * they are the majority, since the recordings are then probably stale. */
static bool count_skipped_inputs(kt_build *build, const entry_list *entries, const char *directory,
                                 kt_error *error) {
    size_t recording_count = 0, skipped_count = 0;
    for (size_t i = 0; i < entries->count; i++)
        recording_count += entries->items[i].kind == ENTRY_RECORDING;
    for (size_t i = 0; recording_count && i < entries->count; i++) {
        if (entries->items[i].kind != ENTRY_INPUT_FILE || is_export_of_recording(entries, i))
            continue;
        skipped_count++;
        if (!build->skipped_input_count++)
            build->first_skipped_path = entries->items[i].path;
    }
    if (skipped_count <= recording_count)
        return true;
    return kt_fail(
        error, KT_ERR_FORMAT,
        "%s: %zu of its inputs are in other formats and only %zu in .kuitrace; remove the "
        "files that are not runs",
        directory, skipped_count, recording_count);
}

/* Keeps only the entries of the most preferred kind, and returns that kind. Subdirectories are
 * preferred to files of unknown kind if `allows_directories`. */
static entry_kind filter_entries(entry_list *entries, bool allows_directories) {
    entry_kind best_kind = ENTRY_UNKNOWN_FILE;
    bool has_directory = false;
    for (size_t i = 0; i < entries->count; i++) {
        has_directory |= entries->items[i].kind == ENTRY_DIRECTORY;
        best_kind = (entry_kind)kt_max(best_kind, entries->items[i].kind);
    }
    if (allows_directories && has_directory && best_kind == ENTRY_UNKNOWN_FILE)
        best_kind = ENTRY_DIRECTORY;
    size_t retained_count = 0;
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].kind == best_kind)
            entries->items[retained_count++] = entries->items[i];
    entries->count = retained_count;
    return best_kind;
}

static bool check_not_empty(const entry_list *entries, const char *directory, kt_error *error) {
    if (entries->count)
        return true;
    return kt_fail(error, KT_ERR_NOT_FOUND,
                   "%s: no *.kuitrace file, trace or profile in this directory; record each run "
                   "into it with KUI_PERF_TRACE",
                   directory);
}

/* Whether it is named perf-CASE-STEP.kuitrace. */
static bool is_scenario_file(const directory_entry *entry) {
    return entry->kind == ENTRY_RECORDING &&
           kt_text_starts_with(kt_text_of(entry->name), KT_TEXT("perf-")) &&
           strchr(entry->name + strlen("perf-"), '-');
}

static bool has_scenario_file(const entry_list *entries) {
    for (size_t i = 0; i < entries->count; i++)
        if (is_scenario_file(&entries->items[i]))
            return true;
    return false;
}

static kt_text get_scenario_name(const directory_entry *entry) {
    return (kt_text){entry->name, get_stem_length(entry->name)};
}

bool kt_build_add_run_path(kt_build *build, const char *path, kt_error *error) {
    if (!KT_VECTOR_PUSH(build->runs, (kt_run){}))
        return kt_fail_memory(error);
    kt_run *run = &KT_VECTOR_LAST(build->runs);
    return kt_run_copy_text(run, kt_text_of(path), &run->path, error);
}

/* `files` holds `build->run_count` runs of `scenario_count` files each, in run-major order. */
static bool add_runs(kt_build *build, const directory_entry *files, size_t scenario_count,
                     bool has_scenarios, kt_error *error) {
    if (build->run_count > KT_MAX_RUNS)
        return kt_fail_limit(error, build->name, KT_ABSENT, KT_MAX_RUNS, "runs a side");
    if (scenario_count > KT_MAX_SCENARIOS)
        return kt_fail_limit(error, build->name, KT_ABSENT, KT_MAX_SCENARIOS, "scenarios");
    for (size_t i = 0; i < scenario_count; i++) {
        kt_text scenario = has_scenarios ? get_scenario_name(&files[i]) : KT_TEXT("");
        if (kt_build_find_runs(build, scenario))
            return kt_fail(error, KT_ERR_FORMAT, "%s: its scenario has a second file",
                           files[i].path);
        if (!kt_arena_copy_text(&build->arena, &scenario) ||
            !KT_VECTOR_PUSH(build->scenarios, scenario))
            return kt_fail_memory(error);
        for (size_t run_index = 0; run_index < build->run_count; run_index++)
            if (!kt_build_add_run_path(build, files[run_index * scenario_count + i].path, error))
                return false;
    }
    return true;
}

/* Fails unless `entries`, the files of the run `directory`, have the scenarios of the first run. */
static bool check_same_scenarios(const directory_entry *first_files, size_t scenario_count,
                                 const entry_list *entries, const char *directory,
                                 kt_error *error) {
    size_t index = 0;
    while (index < kt_min(scenario_count, entries->count) &&
           kt_text_equals(get_scenario_name(&first_files[index]),
                          get_scenario_name(&entries->items[index])))
        index++;
    if (index == scenario_count && index == entries->count)
        return true;
    bool is_missing = index == entries->count ||
                      (index < scenario_count &&
                       compare_entries(&first_files[index], &entries->items[index]) < 0);
    return kt_fail(error, KT_ERR_FORMAT,
                   "%s: %s '%s', unlike the first run; every run must have the same scenarios",
                   directory, is_missing ? "lacks" : "has",
                   is_missing ? first_files[index].name : entries->items[index].name);
}

/* Subdirectories with one file each, as CI systems unpack artifacts, are runs of one script. */
static bool add_subdirectory_runs(kt_build *build, const entry_list *directories, entry_list *files,
                                  entry_list *entries, kt_error *error) {
    size_t scenario_count = 0;
    bool has_scenarios = false;
    for (size_t i = 0; i < directories->count; i++) {
        const char *directory = directories->items[i].path;
        if (!read_directory(directory, entries, &build->arena, error) ||
            !count_skipped_inputs(build, entries, directory, error))
            return false;
        filter_entries(entries, false);
        if (!check_not_empty(entries, directory, error))
            return false;
        has_scenarios |= entries->count > 1 || has_scenario_file(entries);
        if (!i)
            scenario_count = entries->count;
        else if (has_scenarios &&
                 !check_same_scenarios(files->items, scenario_count, entries, directory, error))
            return false;
        if (!KT_VECTOR_APPEND(*files, *entries))
            return kt_fail_memory(error);
    }
    build->run_count = directories->count;
    return add_runs(build, files->items, scenario_count, has_scenarios, error);
}

static bool add_directory_runs(kt_build *build, const char *directory, entry_list *entries,
                               kt_error *error) {
    if (!read_directory(directory, entries, &build->arena, error) ||
        !count_skipped_inputs(build, entries, directory, error))
        return false;
    entry_kind kind = filter_entries(entries, true);
    if (!check_not_empty(entries, directory, error))
        return false;
    if (kind == ENTRY_DIRECTORY) {
        entry_list files = {}, run_entries = {};
        bool is_added = add_subdirectory_runs(build, entries, &files, &run_entries, error);
        KT_VECTOR_FREE(files);
        KT_VECTOR_FREE(run_entries);
        return is_added;
    }
    bool has_scenarios = has_scenario_file(entries);
    build->run_count = has_scenarios ? 1 : entries->count;
    return add_runs(build, entries->items, entries->count / build->run_count, has_scenarios, error);
}

bool kt_build_discover_runs(kt_build *build, const char *directory, kt_error *error) {
    entry_list entries = {};
    bool is_added = add_directory_runs(build, directory, &entries, error);
    KT_VECTOR_FREE(entries);
    return is_added;
}

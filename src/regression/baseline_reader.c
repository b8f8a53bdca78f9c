/* The tokenizer stores the first failure and makes later calls fail, so a function here returns
 * false only to stop early; kt_baseline_read reports the cause. */
#include "regression/baseline_reader.h"

#include "base/memory.h"
#include "base/text.h"
#include "io/json_tokenizer.h"
#include "kuitrace/limits.h"
#include "metrics/catalog.h"
#include "metrics/metric_set.h"
#include "metrics/run.h"
#include "metrics/sample_series.h"
#include "regression/baseline_format.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* A later release may add metrics without changing the version. */
static constexpr size_t MAX_STORED_METRICS = 256;

/* No metric comes close, and sums and squares of such values stay finite. */
static constexpr double MAX_STORED_VALUE = 1e100;

typedef struct stored_family {
    kt_metric_id ids[MAX_STORED_METRICS]; /* By position; KT_METRIC_COUNT for an unknown key. */
    size_t count;
} stored_family;

typedef struct baseline_reader {
    kt_json_tokenizer json;
    kt_build *build;
    bool needs_subsets;
    int64_t version;
    stored_family stored_family_table[KT_FAMILY_COUNT];
    kt_error *error;
    bool has_other_error; /* `error` is set, by something other than the tokenizer. */
} baseline_reader;

static bool check_allocation(baseline_reader *reader, bool is_allocated) {
    reader->has_other_error |= !kt_check_allocation(is_allocated, reader->error);
    return is_allocated;
}

static bool read_text(baseline_reader *reader, kt_arena *arena, kt_text *text) {
    return kt_json_read_string(&reader->json, text) &&
           check_allocation(reader, kt_arena_copy_text(arena, text));
}

/* Returns the index of `text` in `names`, whose entries may be null, or `count`. */
static size_t find_name(kt_text text, const char *const *names, size_t count) {
    size_t index = 0;
    while (index < count && !(names[index] && kt_text_equals(text, kt_text_of(names[index]))))
        index++;
    return index;
}

static bool read_enumerator(baseline_reader *reader, const char *description,
                            const char *const *names, size_t count, uint8_t *value) {
    kt_text text;
    if (!kt_json_read_string(&reader->json, &text))
        return false;
    *value = (uint8_t)find_name(text, names, count);
    return *value < count || kt_json_fail(&reader->json, "unknown %s", description);
}

static kt_metric_family find_family(kt_text key) {
    kt_metric_family family = 0;
    while (family < KT_FAMILY_COUNT &&
           !kt_text_equals(key, kt_text_of(kt_metric_family_table[family].key)))
        family++;
    return family;
}

static kt_metric_id find_metric(kt_metric_family family, kt_text key) {
    for (kt_metric_id id = kt_metric_family_table[family].first_id;
         id < kt_metric_family_table[family].end_id; id++)
        if (kt_text_equals(key, kt_text_of(kt_metric_catalog[id].key)))
            return id;
    return KT_METRIC_COUNT;
}

static bool read_metric_keys(baseline_reader *reader) {
    kt_json_tokenizer *json = &reader->json;
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key);) {
        kt_metric_family family = find_family(key);
        if (family == KT_FAMILY_COUNT)
            return kt_json_fail(json, "unknown metric family");
        stored_family *stored = &reader->stored_family_table[family];
        kt_json_enter_array(json);
        while (kt_json_next_element(json) && kt_json_read_string(json, &key)) {
            if (stored->count == MAX_STORED_METRICS)
                return kt_json_fail(json, "more than %zu metrics in a family", MAX_STORED_METRICS);
            stored->ids[stored->count++] = find_metric(family, key);
        }
    }
    return !json->has_failed;
}

static bool expect_element(kt_json_tokenizer *json, const char *description) {
    return kt_json_next_element(json) || kt_json_fail(json, "expected %s", description);
}

static bool read_number_element(kt_json_tokenizer *json, double min_value, double max_value,
                                double *value) {
    if (!kt_json_read_double(json, value))
        return false;
    return (*value >= min_value && *value <= max_value) ||
           kt_json_fail(json, "%g is outside the range %g to %g", *value, min_value, max_value);
}

static bool read_values(baseline_reader *reader, kt_metric_group *group) {
    kt_json_tokenizer *json = &reader->json;
    const stored_family *stored = &reader->stored_family_table[group->family];
    /* Counters and gauges are signed, and a gauge can be any finite number. */
    double max_value = group->family == KT_FAMILY_GAUGE ? DBL_MAX : MAX_STORED_VALUE;
    bool is_signed = group->family == KT_FAMILY_COUNTER || group->family == KT_FAMILY_GAUGE;
    kt_json_enter_array(json);
    for (size_t i = 0; i < stored->count; i++) {
        if (!expect_element(json, "one value for each metric of the family"))
            return false;
        double value;
        if (stored->ids[i] == KT_METRIC_COUNT || kt_json_peek_type(json) == KT_JSON_NULL)
            kt_json_skip_value(json);
        else if (read_number_element(json, is_signed ? -max_value : 0, max_value, &value))
            kt_metric_group_set_value(group, stored->ids[i], value);
    }
    if (!stored->count || kt_json_next_element(json))
        return kt_json_fail(json, "the values do not match the list of metrics");
    return !json->has_failed;
}

static bool read_summary(baseline_reader *reader, kt_metric_set *set, kt_metric_group *group) {
    enum { METRIC_INDEX, SAMPLE_COUNT, LOWER_DECILE, DECILE_ERROR, FIRST_BATCH };
    kt_json_tokenizer *json = &reader->json;
    const stored_family *stored = &reader->stored_family_table[group->family];
    double numbers[FIRST_BATCH + KT_MAX_BATCH_COUNT];
    size_t count = 0;
    kt_json_enter_array(json);
    while (kt_json_next_element(json)) {
        if (count == KT_ARRAY_LENGTH(numbers))
            return kt_json_fail(json, "more than %zu batches", KT_MAX_BATCH_COUNT);
        if (!read_number_element(json, 0, FLT_MAX, &numbers[count++]))
            return false;
    }
    if (count < FIRST_BATCH || numbers[METRIC_INDEX] >= (double)stored->count ||
        numbers[SAMPLE_COUNT] > 0x1p53 || numbers[LOWER_DECILE] < FLT_MIN)
        return kt_json_fail(json, "invalid sample summary");
    float batches[KT_MAX_BATCH_COUNT];
    for (size_t i = FIRST_BATCH; i < count; i++)
        batches[i - FIRST_BATCH] = (float)numbers[i];
    kt_sample_summary summary = {(uint64_t)numbers[SAMPLE_COUNT], (float)numbers[LOWER_DECILE],
                                 (float)numbers[DECILE_ERROR], batches, count - FIRST_BATCH};
    kt_metric_id id = stored->ids[(size_t)numbers[METRIC_INDEX]];
    return id == KT_METRIC_COUNT ||
           check_allocation(reader, kt_metric_set_add_summary(set, group, id, &summary, nullptr));
}

static bool read_group(baseline_reader *reader, kt_metric_set *set) {
    kt_json_tokenizer *json = &reader->json;
    kt_text family_key, name, origin;
    kt_json_enter_array(json);
    if (!expect_element(json, "a family") || !kt_json_read_string(json, &family_key))
        return false;
    kt_metric_family family = find_family(family_key);
    if (family == KT_FAMILY_COUNT)
        return kt_json_fail(json, "unknown metric family");
    if (!expect_element(json, "a name") || !read_text(reader, &set->arena, &name) ||
        !expect_element(json, "an origin") || !read_text(reader, &set->arena, &origin))
        return false;
    kt_metric_group *group = kt_metric_set_add_group(set, family, name, origin, nullptr);
    if (!check_allocation(reader, group != nullptr) || !expect_element(json, "values") ||
        !read_values(reader, group) || !expect_element(json, "sample summaries"))
        return false;
    kt_json_enter_array(json);
    while (kt_json_next_element(json))
        if (!read_summary(reader, set, group))
            return false;
    return kt_json_next_element(json) ? kt_json_fail(json, "a group has five elements")
                                      : !json->has_failed;
}

static bool read_set(baseline_reader *reader, kt_metric_set *set) {
    kt_json_enter_array(&reader->json);
    while (kt_json_next_element(&reader->json))
        if (!read_group(reader, set))
            return false;
    return !reader->json.has_failed;
}

/* The first group of a set, and no other, is that of the whole run, and it has no subject. */
static bool is_set_valid(const kt_metric_set *set, kt_run_kind kind) {
    bool is_profile = kt_run_kind_is_profile(kind);
    kt_metric_family first_family = is_profile ? KT_FAMILY_PROFILE : KT_FAMILY_OVERVIEW;
    for (size_t i = 0; i < set->groups.count; i++) {
        const kt_metric_group *group = &set->groups.items[i];
        if ((group->family >= KT_FAMILY_PROFILE) != is_profile ||
            (group->family == first_family) != (i == 0) ||
            (i == 0 && (group->name.size || group->origin.size)))
            return false;
    }
    return true;
}

static bool validate_run(baseline_reader *reader, const kt_run *run) {
    if (!run->path.data || run->kind == KT_RUN_KIND_COUNT || !run->sets[KT_SUBSET_ALL].groups.count)
        return kt_json_fail(&reader->json, "a run needs \"path\", \"kind\" and \"all\"");
    for (size_t i = 0; i < KT_SUBSET_COUNT; i++)
        if (!is_set_valid(&run->sets[i], run->kind))
            return kt_json_fail(&reader->json, "the groups of a run do not match its kind");
    if (isnan(kt_run_get_value(run, kt_run_get_primary_metric(run))))
        return kt_json_fail(&reader->json, "a run lacks its overall metrics");
    return true;
}

static bool read_run_member(baseline_reader *reader, kt_run *run, kt_text key) {
    kt_arena *arena = &run->sets[KT_SUBSET_ALL].arena;
    if (kt_text_equals(key, KT_TEXT("path")))
        return read_text(reader, arena, &run->path);
    if (kt_text_equals(key, KT_TEXT("app")))
        return read_text(reader, arena, &run->app);
    if (kt_text_equals(key, KT_TEXT("is_imported")))
        return kt_json_read_boolean(&reader->json, &run->is_imported);
    if (kt_text_equals(key, KT_TEXT("weight")))
        return read_text(reader, arena, &run->weight_name);
    if (kt_text_equals(key, KT_TEXT("kind")))
        return read_enumerator(reader, "kind", kt_baseline_kind_names, KT_RUN_KIND_COUNT,
                               &run->kind);
    if (kt_text_equals(key, KT_TEXT("unit")))
        return read_enumerator(reader, "unit", kt_baseline_unit_names, KT_UNIT_WEIGHT,
                               &run->weight_unit);
    size_t subset = find_name(key, kt_baseline_subset_keys, KT_SUBSET_COUNT);
    if (subset == KT_SUBSET_ALL || (subset < KT_SUBSET_COUNT && reader->needs_subsets))
        return read_set(reader, &run->sets[subset]);
    return kt_json_skip_value(&reader->json);
}

static bool read_run(baseline_reader *reader) {
    kt_run empty_run = {.app = KT_TEXT(""), .weight_name = KT_TEXT(""), .kind = KT_RUN_KIND_COUNT};
    if (!check_allocation(reader, KT_VECTOR_PUSH(reader->build->runs, empty_run)))
        return false;
    kt_run *run = &KT_VECTOR_LAST(reader->build->runs);
    kt_json_enter_object(&reader->json);
    for (kt_text key; kt_json_next_member(&reader->json, &key);)
        if (!read_run_member(reader, run, key))
            return false;
    return !reader->json.has_failed && validate_run(reader, run);
}

static bool read_runs(baseline_reader *reader) {
    kt_json_enter_array(&reader->json);
    while (kt_json_next_element(&reader->json))
        if (!read_run(reader))
            return false;
    return !reader->json.has_failed;
}

static bool read_scenario(baseline_reader *reader) {
    kt_json_tokenizer *json = &reader->json;
    kt_build *build = reader->build;
    kt_text name = KT_TEXT("");
    size_t first_run_index = build->runs.count;
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key);) {
        bool is_read = kt_text_equals(key, KT_TEXT("name"))
                           ? read_text(reader, &build->arena, &name)
                       : kt_text_equals(key, KT_TEXT("runs")) ? read_runs(reader)
                                                              : kt_json_skip_value(json);
        if (!is_read)
            return false;
    }
    size_t run_count = build->runs.count - first_run_index;
    if (!run_count || run_count > KT_MAX_RUNS || (first_run_index && run_count != build->run_count))
        return kt_json_fail(json, "every scenario needs the same number of runs, from 1 to %u",
                            KT_MAX_RUNS);
    if (build->scenarios.count == KT_MAX_SCENARIOS || kt_build_find_runs(build, name))
        return kt_json_fail(json, "expected at most %u scenarios, with distinct names",
                            KT_MAX_SCENARIOS);
    build->run_count = run_count;
    return check_allocation(reader, KT_VECTOR_PUSH(build->scenarios, name));
}

static bool read_scenarios(baseline_reader *reader) {
    kt_json_enter_array(&reader->json);
    while (kt_json_next_element(&reader->json))
        if (!read_scenario(reader))
            return false;
    return !reader->json.has_failed;
}

static bool read_version(baseline_reader *reader) {
    if (!kt_json_read_i64(&reader->json, &reader->version))
        return false;
    if (reader->version <= KT_BASELINE_VERSION)
        return reader->version > 0 || kt_json_fail(&reader->json, "invalid version");
    reader->has_other_error = true;
    return kt_fail(reader->error, KT_ERR_FORMAT,
                   "%s: baseline version %" PRId64 " is newer than version %" PRId64
                   ", the last that this kui-trace reads; upgrade kui-trace",
                   reader->json.file->name, reader->version, KT_BASELINE_VERSION);
}

static bool read_duplicate_count(baseline_reader *reader) {
    double count;
    if (!read_number_element(&reader->json, 0, KT_MAX_RUNS, &count))
        return false;
    reader->build->duplicate_count = (size_t)count;
    return true;
}

static bool read_root_member(baseline_reader *reader, kt_text key) {
    kt_build *build = reader->build;
    if (kt_text_equals(key, KT_TEXT(KT_BASELINE_VERSION_KEY)))
        return read_version(reader);
    if (kt_text_equals(key, KT_TEXT("is_directory")))
        return kt_json_read_boolean(&reader->json, &build->is_directory);
    if (kt_text_equals(key, KT_TEXT("duplicates")))
        return read_duplicate_count(reader);
    if (kt_text_equals(key, KT_TEXT("settings")))
        return read_text(reader, &build->arena, &build->settings);
    if (kt_text_equals(key, KT_TEXT("metrics")))
        return read_metric_keys(reader);
    if (kt_text_equals(key, KT_TEXT("scenarios")))
        return read_scenarios(reader);
    return kt_json_skip_value(&reader->json);
}

static bool read_root(baseline_reader *reader) {
    kt_json_tokenizer *json = &reader->json;
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key);)
        if (!read_root_member(reader, key))
            return false;
    if (!reader->version || !reader->build->scenarios.count)
        return kt_json_fail(json, "a baseline needs a version and a scenario");
    if (!reader->build->is_directory && reader->build->runs.count > 1)
        return kt_json_fail(json, "the baseline of one file has one run");
    return kt_json_expect_end(json);
}

bool kt_baseline_read(kt_build *build, const kt_input_file *file, bool needs_subsets,
                      kt_error *error) {
    baseline_reader reader = {.build = build, .needs_subsets = needs_subsets, .error = error};
    build->is_baseline = true;
    build->settings = KT_TEXT("");
    kt_json_tokenizer_init(&reader.json, file);
    bool is_read = read_root(&reader);
    kt_error cause;
    if (!reader.has_other_error && !kt_json_tokenizer_check(&reader.json, &cause)) {
        is_read = kt_fail(
            error, cause.status, "%s%s", cause.message,
            cause.status == KT_ERR_FORMAT ? "; this baseline is damaged, create it again" : "");
        kt_error_set_offset(error, cause.offset);
    }
    kt_json_tokenizer_free(&reader.json);
    return is_read;
}

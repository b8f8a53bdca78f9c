/* bpftrace maps. An entry is "@NAME[KEYS]: WEIGHT", with ", " between the keys. A stack key is a
 * line break followed by one indented frame per line, leaf first. Scalar keys become the roots.
 *
 * Different maps count different things, so a first pass lists them and a second reads one. */
#include "base/memory.h"
#include "base/number_parse.h"
#include "base/text_scan.h"
#include "import/counters.h"
#include "import/importer.h"
#include "import/profile/builder.h"
#include "import/profile/formats.h"
#include "import/profile/line_reader.h"
#include "import/profile/symbols.h"
#include "io/input_file.h"

typedef struct map_reader {
    kt_profile_builder *builder;
    kt_string_table map_names;      /* Each with its '@'. */
    uint32_t first_stack_map_index; /* The first map that has a stack key, or KT_NONE. */
    uint32_t selected_map_index;
    uint64_t entry_line_number; /* Where the current entry of that map starts, or 0. */
    kt_u32_vector root_labels;  /* Its scalar keys. */
} map_reader;

/* If `line` starts with "@NAME[", removes that and sets `name` to "@NAME". */
static bool consume_entry_start(kt_text *line, kt_text *name) {
    kt_text rest = *line;
    if (!kt_text_consume_prefix(&rest, KT_TEXT("@")))
        return false;
    kt_text_consume_leading(&rest, kt_is_identifier_character);
    *name = (kt_text){line->data, line->size - rest.size};
    if (!kt_text_consume_prefix(&rest, KT_TEXT("[")))
        return false;
    *line = rest;
    return true;
}

/* If `line` ends in "]: WEIGHT", removes that and sets `weight`. */
static bool consume_entry_end(kt_text *line, double *weight) {
    kt_text rest = kt_text_trim_end(*line), word = kt_text_get_last_word(rest);
    rest.size -= word.size;
    if (!kt_text_consume_suffix(&rest, KT_TEXT("]: ")) || !kt_parse_double(word, weight))
        return false;
    *line = rest;
    return true;
}

static bool detect_bpftrace(kt_text prefix) {
    bool has_entry_start = false;
    for (kt_text line, name; kt_read_prefix_line(&prefix, &line);) {
        double weight;
        has_entry_start |= consume_entry_start(&line, &name);
        if (has_entry_start && consume_entry_end(&line, &weight))
            return true;
    }
    return false;
}

static bool collect_map_name(void *context, kt_text line, uint64_t, kt_error *error) {
    map_reader *reader = context;
    kt_text name;
    if (!consume_entry_start(&line, &name))
        return true;
    uint32_t index = kt_string_table_intern(&reader->map_names, name);
    if (reader->first_stack_map_index == KT_NONE && !kt_text_contains(line, KT_TEXT("]:")))
        reader->first_stack_map_index = index;
    return kt_check_allocation(index != KT_NONE, error);
}

/* The default is the first map with stacks. The '@' of a selected name is optional. */
static bool select_map(map_reader *reader, kt_error *error) {
    size_t map_count = reader->map_names.count;
    if (!map_count)
        return kt_fail(error, KT_ERR_FORMAT, "%s: contains no bpftrace map entries",
                       reader->builder->input.name);
    kt_text *names = kt_allocate(map_count, sizeof *names, error);
    if (!names)
        return false;
    const char *selected_name = reader->builder->options->sample_type;
    for (size_t i = 0; i < map_count; i++)
        names[i] = kt_text_remove_prefix(kt_string_table_get(&reader->map_names, i),
                                         selected_name && *selected_name != '@');
    uint32_t default_index =
        reader->first_stack_map_index == KT_NONE ? 0 : reader->first_stack_map_index;
    reader->selected_map_index = kt_profile_builder_select_sample_type(
        reader->builder, names, map_count, default_index, error);
    free(names);
    return reader->selected_map_index != KT_NONE;
}

static bool read_scalar_keys(map_reader *reader, kt_text keys, kt_error *error) {
    kt_text_consume_suffix(&keys, KT_TEXT(","));
    do {
        kt_text key = {keys.data, kt_text_find(keys, KT_TEXT(", "))};
        keys = kt_text_remove_prefix(keys, key.size);
        if (!key.size)
            continue;
        uint32_t label_index = kt_profile_builder_intern_name(reader->builder, key, error);
        if (label_index == KT_NONE)
            return false;
        if (!KT_VECTOR_PUSH(reader->root_labels, label_index))
            return kt_fail_memory(error);
    } while (kt_text_consume_prefix(&keys, KT_TEXT(", ")));
    return true;
}

static bool end_entry(map_reader *reader, double weight, kt_error *error) {
    reader->entry_line_number = 0;
    while (reader->root_labels.count)
        if (!kt_profile_builder_push_label(
                reader->builder, reader->root_labels.items[--reader->root_labels.count], error))
            return false;
    return kt_profile_builder_add_stack(reader->builder, KT_LEAF_FIRST, weight, error);
}

/* Skips a current entry that has no numeric value, such as a histogram. */
static void discard_entry(map_reader *reader) {
    if (reader->entry_line_number)
        kt_import_counters_add(&reader->builder->counters, KT_SKIP_INVALID_LINE,
                               reader->entry_line_number);
    reader->entry_line_number = 0;
    reader->builder->frames.count = reader->root_labels.count = 0;
}

static bool read_line(void *context, kt_text line, uint64_t line_number, kt_error *error) {
    map_reader *reader = context;
    kt_text name;
    bool is_frame = line.size && kt_is_blank(line.data[0]);
    if (consume_entry_start(&line, &name)) {
        discard_entry(reader);
        if (kt_string_table_find(&reader->map_names, name) == reader->selected_map_index)
            reader->entry_line_number = line_number;
    }
    line = kt_text_trim(line);
    if (!reader->entry_line_number || !line.size)
        return true;
    if (is_frame)
        return kt_profile_builder_push_name(
            reader->builder, kt_symbol_remove_arguments(kt_symbol_remove_offset(line)), error);
    double weight;
    bool is_last_line = consume_entry_end(&line, &weight);
    if (!read_scalar_keys(reader, line, error))
        return false;
    return !is_last_line || end_entry(reader, weight, error);
}

static bool read_selected_map(map_reader *reader, const kt_input_file *file, kt_error *error) {
    const kt_progress *progress = reader->builder->request->progress;
    if (!kt_visit_lines(file, progress, collect_map_name, reader, error))
        return false;
    if (!select_map(reader, error) || !kt_visit_lines(file, progress, read_line, reader, error))
        return false;
    discard_entry(reader);
    return true;
}

static bool import_bpftrace(const kt_input_file *file, kt_profile_builder *builder,
                            kt_error *error) {
    if (!kt_check_profile_complete(file, error))
        return false;
    map_reader reader = {.builder = builder, .first_stack_map_index = KT_NONE};
    bool is_complete = read_selected_map(&reader, file, error);
    kt_string_table_free(&reader.map_names);
    KT_VECTOR_FREE(reader.root_labels);
    return is_complete;
}

const kt_importer kt_bpftrace_importer = {.name = "bpftrace",
                                          .description = "bpftrace output",
                                          .extensions = (const char *const[]){".bpftrace", nullptr},
                                          .detect_format = detect_bpftrace,
                                          .import_samples = import_bpftrace};

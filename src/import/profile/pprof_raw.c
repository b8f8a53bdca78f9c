/* The output of `pprof -raw`: a header, then the sections Samples, Locations and Mappings. The
 * samples refer to the later sections, so a second pass reads them. */
#include "base/error.h"
#include "base/number_parse.h"
#include "base/text_scan.h"
#include "import/importer.h"
#include "import/profile/builder.h"
#include "import/profile/formats.h"
#include "import/profile/line_reader.h"
#include "import/profile/pprof_locations.h"
#include "io/input_file.h"

#include <inttypes.h>

typedef enum raw_section {
    SECTION_HEADER,
    SECTION_SAMPLE_TYPES,
    SECTION_SAMPLES,
    SECTION_LOCATIONS,
    SECTION_MAPPINGS
} raw_section;

static constexpr size_t MAX_SAMPLE_TYPE_COUNT = 256;

typedef struct raw_reader {
    kt_profile_builder *builder;
    raw_section section;
    uint64_t line_number;
    size_t value_count, value_index;
    kt_pprof_locations locations;
} raw_reader;

static bool detect_pprof_raw(kt_text prefix) {
    bool has_period = false;
    for (kt_text line; kt_read_prefix_line(&prefix, &line);) {
        has_period |= kt_text_starts_with(line, KT_TEXT("Period:")) ||
                      kt_text_starts_with(line, KT_TEXT("PeriodType:"));
        if (has_period && kt_text_equals(kt_text_trim_end(line), KT_TEXT("Samples:")))
            return true;
    }
    return false;
}

static bool fail_at_line(const raw_reader *reader, const char *cause, kt_error *error) {
    return kt_fail(error, KT_ERR_FORMAT, "%s: line %" PRIu64 ": %s", reader->builder->input.name,
                   reader->line_number, cause);
}

/* If the first word of `line` is "ID:", removes it and sets `id`. */
static bool consume_id(kt_text *line, uint64_t *id) {
    kt_text rest = *line, word = kt_text_consume_word(&rest);
    if (!kt_text_consume_suffix(&word, KT_TEXT(":")) || !kt_parse_u64(word, id))
        return false;
    *line = kt_text_trim_start(rest);
    return true;
}

/* Each word is "type/unit", and the default has the suffix "[dflt]". */
static bool read_sample_types(raw_reader *reader, kt_text line, kt_error *error) {
    kt_text types[MAX_SAMPLE_TYPE_COUNT], units[MAX_SAMPLE_TYPE_COUNT];
    uint32_t count = 0, index = KT_NONE;
    for (kt_text word; (word = kt_text_consume_word(&line)).size; count++) {
        if (count == MAX_SAMPLE_TYPE_COUNT)
            return kt_fail_limit(error, reader->builder->input.name, KT_ABSENT,
                                 MAX_SAMPLE_TYPE_COUNT, "sample types");
        if (kt_text_consume_suffix(&word, KT_TEXT("[dflt]")))
            index = count;
        units[count] = kt_text_get_basename(word);
        types[count] = (kt_text){word.data, word.size - units[count].size};
        if (!kt_text_consume_suffix(&types[count], KT_TEXT("/")))
            return fail_at_line(reader, "expected sample types such as cpu/nanoseconds", error);
    }
    if (!count)
        return fail_at_line(reader, "expected sample types, found a blank line", error);
    index = kt_profile_builder_select_sample_type(reader->builder, types, count,
                                                  index == KT_NONE ? count - 1 : index, error);
    if (index == KT_NONE)
        return false;
    reader->value_count = count;
    reader->value_index = index;
    reader->builder->input.unit = kt_get_pprof_unit(types[index], units[index]);
    return true;
}

/* Returns the NAME of "NAME FILE:LINE[:COLUMN] s=N[(SYSTEMNAME)]", or an empty text if `text` does
 * not have that form. NAME may contain spaces, and FILE may be empty. */
static kt_text parse_function_name(kt_text text) {
    for (size_t offset = 0; offset < text.size; offset++) {
        offset += kt_text_find(kt_text_remove_prefix(text, offset), KT_TEXT(" s="));
        kt_text head = {text.data, offset};
        if (offset < text.size && kt_text_consume_trailing(&head, kt_is_digit) &&
            kt_text_consume_suffix(&head, KT_TEXT(":")))
            return kt_text_trim((kt_text){head.data, head.size - kt_text_get_last_word(head).size});
    }
    return KT_TEXT("");
}

/* "ID: 0xADDRESS [M=N] [[F]] [FUNCTION]", or only FUNCTION for the next caller. */
static bool read_location(raw_reader *reader, kt_text line, kt_error *error) {
    uint64_t id, mapping_id = 0;
    if (consume_id(&line, &id)) {
        kt_text_consume_word(&line);
        line = kt_text_trim_start(line);
        if (kt_text_consume_prefix(&line, KT_TEXT("M=")) &&
            !kt_parse_u64(kt_text_consume_word(&line), &mapping_id))
            return fail_at_line(reader, "expected a mapping id after M=", error);
        line = kt_text_trim_start(line);
        kt_text_consume_prefix(&line, KT_TEXT("[F] "));
        if (!kt_pprof_locations_add_location(&reader->locations, id, mapping_id, error))
            return false;
    }
    kt_text name = parse_function_name(line);
    if (!name.size || !reader->locations.locations.count)
        return true;
    return kt_pprof_locations_add_function(
        &reader->locations, kt_profile_builder_intern_name(reader->builder, name, error), error);
}

/* "ID: START/LIMIT/OFFSET FILE BUILDID FLAGS", where the last three may be empty. */
static bool read_mapping(raw_reader *reader, kt_text line, kt_error *error) {
    uint64_t id;
    if (!consume_id(&line, &id))
        return true;
    kt_text_consume_word(&line);
    kt_text_consume_prefix(&line, KT_TEXT(" "));
    kt_text path = {line.data, kt_text_find(line, KT_TEXT(" "))};
    return kt_pprof_locations_add_mapping(&reader->locations, reader->builder, id, path, error);
}

/* "VALUE...: ID...". The lines of a sample's labels start with a name. */
static bool read_sample(raw_reader *reader, kt_text line, kt_error *error) {
    kt_text values = {line.data, kt_text_find(line, KT_TEXT(":"))};
    kt_text ids = kt_text_remove_prefix(line, kt_min(values.size + 1, line.size));
    if (!line.size || kt_text_starts_with(ids, KT_TEXT("[")) ||
        !(kt_is_digit(line.data[0]) || line.data[0] == '-'))
        return true;
    double weight = 0, value;
    size_t value_count = 0;
    for (; kt_parse_double(kt_text_consume_word(&values), &value); value_count++)
        weight = value_count == reader->value_index ? value : weight;
    if (value_count != reader->value_count)
        return fail_at_line(reader, "expected one value per sample type", error);
    for (kt_text word; (word = kt_text_consume_word(&ids)).size;) {
        uint64_t id;
        const kt_pprof_location *location =
            kt_parse_u64(word, &id) ? kt_pprof_locations_find(&reader->locations, id) : nullptr;
        if (!location)
            return fail_at_line(reader, "the sample refers to an undefined location", error);
        if (!kt_pprof_locations_push_frames(&reader->locations, location, reader->builder, error))
            return false;
    }
    return kt_profile_builder_add_stack(reader->builder, KT_LEAF_FIRST, weight, error);
}

/* Advances `reader->section`, and returns the section that the trimmed `line` is content of, or
 * SECTION_HEADER for a heading. */
static raw_section classify_line(raw_reader *reader, kt_text line, uint64_t line_number) {
    static const char *const next_headings[] = {[SECTION_HEADER] = "Samples:",
                                                [SECTION_SAMPLES] = "Locations",
                                                [SECTION_LOCATIONS] = "Mappings",
                                                [SECTION_MAPPINGS] = nullptr};
    raw_section section = reader->section;
    bool is_heading =
        next_headings[section] && kt_text_equals(line, kt_text_of(next_headings[section]));
    reader->line_number = line_number;
    if (is_heading || section == SECTION_SAMPLE_TYPES)
        reader->section++;
    return is_heading ? SECTION_HEADER : section;
}

static bool read_definition_line(void *context, kt_text line, uint64_t line_number,
                                 kt_error *error) {
    raw_reader *reader = context;
    line = kt_text_trim(line);
    raw_section section = classify_line(reader, line, line_number);
    if (section == SECTION_SAMPLE_TYPES)
        return read_sample_types(reader, line, error);
    if (section == SECTION_LOCATIONS)
        return read_location(reader, line, error);
    if (section == SECTION_MAPPINGS)
        return read_mapping(reader, line, error);
    /* pprof truncates the duration to four characters, which often removes its unit. */
    uint64_t duration_ns;
    if (section == SECTION_HEADER && kt_text_consume_prefix(&line, KT_TEXT("Duration: ")) &&
        kt_parse_duration(line, 1, &duration_ns))
        reader->builder->input.duration_ticks = duration_ns;
    return true;
}

static bool read_sample_line(void *context, kt_text line, uint64_t line_number, kt_error *error) {
    raw_reader *reader = context;
    line = kt_text_trim(line);
    return classify_line(reader, line, line_number) != SECTION_SAMPLES ||
           read_sample(reader, line, error);
}

static bool read_sections(raw_reader *reader, const kt_input_file *file, kt_error *error) {
    const kt_progress *progress = reader->builder->request->progress;
    if (!kt_visit_lines(file, progress, read_definition_line, reader, error))
        return false;
    if (reader->section < SECTION_LOCATIONS)
        return fail_at_line(reader, "the input ends before its Locations section", error);
    reader->section = SECTION_HEADER;
    return kt_visit_lines(file, progress, read_sample_line, reader, error);
}

static bool import_pprof_raw(const kt_input_file *file, kt_profile_builder *builder,
                             kt_error *error) {
    raw_reader reader = {.builder = builder};
    bool is_complete =
        kt_check_profile_complete(file, error) && read_sections(&reader, file, error);
    kt_pprof_locations_free(&reader.locations);
    return is_complete;
}

const kt_importer kt_pprof_raw_importer = {.name = "pprof-raw",
                                           .description = "pprof -raw output",
                                           .extensions = (const char *const[]){nullptr},
                                           .detect_format = detect_pprof_raw,
                                           .import_samples = import_pprof_raw};

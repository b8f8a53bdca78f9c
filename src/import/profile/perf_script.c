/* `perf script` output: for each sample a header line, then its frames, leaf first.
 *
 * A capture repeats few distinct frame lines many times. Each distinct line is therefore parsed
 * once, and a repetition costs one hash table lookup. The cache is cleared when it reaches a fixed
 * size, which bounds the memory for captures with many distinct addresses. */
#include "base/memory.h"
#include "base/text_scan.h"
#include "calltree/weight_unit.h"
#include "import/counters.h"
#include "import/importer.h"
#include "import/profile/builder.h"
#include "import/profile/formats.h"
#include "import/profile/line_reader.h"
#include "import/profile/perf_syntax.h"
#include "import/profile/symbols.h"
#include "io/input_file.h"

#include <inttypes.h>

static constexpr size_t MAX_CACHE_SIZE = 128 * (size_t)KT_BLOCK_BYTES;

typedef enum sample_state {
    OUTSIDE_SAMPLE,
    IN_SKIPPED_SAMPLE, /* Of another event, or a side-band record. */
    IN_SAMPLE
} sample_state;

typedef struct frame_cache {
    kt_string_table lines;
    kt_u32_vector label_ends; /* By line: the end of its labels. It has none if it is no frame. */
    kt_u32_vector labels;     /* For each line, caller first. */
} frame_cache;

typedef struct perf_reader {
    kt_profile_builder *builder;
    frame_cache cache;
    kt_string_table events;
    uint32_t event_index; /* Of the selected event, or KT_NONE until it occurs. */
    bool should_count_samples, has_periods;
    bool has_modules;  /* A frame had a module. */
    bool is_truncated; /* The input ends inside a sample. */
    uint64_t min_time_ns, max_time_ns;

    sample_state state;
    uint32_t root_label_index;
    uint64_t weight;
    bool has_header_frame; /* The frames so far are from the header line. */
    kt_output buffer;
} perf_reader;

static bool is_comment(kt_text line) {
    return kt_text_starts_with(line, KT_TEXT("#"));
}

static bool is_sgr_parameter(char character) {
    return kt_is_digit(character) || character == ';';
}

/* If `line` ends in an ANSI color code, "ESC [ PARAMETERS m", removes it. */
static bool consume_final_color_code(kt_text *line) {
    kt_text rest = *line;
    if (!kt_text_consume_suffix(&rest, KT_TEXT("m")))
        return false;
    kt_text_consume_trailing(&rest, is_sgr_parameter);
    if (!kt_text_consume_suffix(&rest, KT_TEXT("\x1b[")))
        return false;
    *line = rest;
    return true;
}

/* Returns `line` without the color codes that enclose it. */
static kt_text remove_color_codes(kt_text line) {
    if (consume_final_color_code(&line) && kt_text_consume_prefix(&line, KT_TEXT("\x1b["))) {
        kt_text_consume_leading(&line, is_sgr_parameter);
        kt_text_consume_prefix(&line, KT_TEXT("m"));
    }
    return line;
}

/* Accepts colored lines, so that the import can name them as the cause of its failure. */
static bool detect_perf_script(kt_text prefix) {
    for (kt_text line; kt_read_prefix_line(&prefix, &line);) {
        line = remove_color_codes(line);
        kt_perf_header header;
        kt_perf_frame frame;
        if (kt_parse_perf_header(line, &header))
            return header.time_ns != KT_ABSENT ||
                   (kt_read_prefix_line(&prefix, &line) &&
                    (!line.size || kt_parse_perf_frame(remove_color_codes(line), &frame)));
        if (kt_text_trim(line).size && !is_comment(line))
            return false;
    }
    return false;
}

static bool is_jit_module(kt_text module) {
    kt_text name = kt_text_get_basename(module);
    if (kt_text_consume_prefix(&name, KT_TEXT("perf-")))
        return kt_text_consume_leading(&name, kt_is_digit) && kt_text_equals(name, KT_TEXT(".map"));
    return kt_text_starts_with(name, KT_TEXT("jitted-")) && kt_text_ends_with(name, KT_TEXT(".so"));
}

static bool is_kernel_module(kt_text module) {
    static const char *const user_prefixes[] = {"[unknown]", "[vdso]", "[heap]",
                                                "[stack",    "[anon",  "[JIT"};
    static const char *const extensions[] = {".ko", ".ko.gz", ".ko.xz", ".ko.zst"};
    kt_text name = kt_text_get_basename(module);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(extensions); i++)
        if (kt_text_ends_with(name, kt_text_of(extensions[i])))
            return true;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(user_prefixes); i++)
        if (kt_text_starts_with(module, kt_text_of(user_prefixes[i])))
            return false;
    return kt_text_starts_with(name, KT_TEXT("vmlinux")) ||
           kt_text_starts_with(module, KT_TEXT("["));
}

static kt_text get_annotation(const kt_profile_options *options, kt_text module) {
    if (options->should_annotate_kernel && is_kernel_module(module))
        return KT_TEXT("_[k]");
    return options->should_annotate_jit && is_jit_module(module) ? KT_TEXT("_[j]") : KT_TEXT("");
}

static bool cache_name(perf_reader *reader, const kt_text *parts, size_t part_count,
                       kt_error *error) {
    uint32_t label_index =
        kt_intern_name_parts(reader->builder, &reader->buffer, parts, part_count, error);
    if (label_index == KT_NONE)
        return false;
    return kt_check_allocation(KT_VECTOR_PUSH(reader->cache.labels, label_index), error);
}

static bool cache_unknown_symbol(perf_reader *reader, const kt_perf_frame *frame,
                                 kt_text annotation, kt_error *error) {
    bool has_module = frame->module.size && !kt_text_equals(frame->module, KT_TEXT("[unknown]"));
    bool has_address = reader->builder->options->should_include_addresses;
    kt_text parts[] = {KT_TEXT("["),
                       has_module ? kt_text_get_basename(frame->module) : KT_TEXT("unknown"),
                       has_address ? KT_TEXT(" <") : KT_TEXT(""),
                       has_address ? frame->address : KT_TEXT(""),
                       has_address ? KT_TEXT(">]") : KT_TEXT("]"),
                       annotation};
    return cache_name(reader, parts, KT_ARRAY_LENGTH(parts), error);
}

/* perf-map-agent writes a Java method as "Lpackage/Class;::method", followed by "->" and each
 * method inlined into it. */
static bool cache_jit_symbol(perf_reader *reader, kt_text symbol, kt_text annotation,
                             kt_error *error) {
    do {
        size_t size = kt_text_find(symbol, KT_TEXT("->"));
        kt_text name = kt_symbol_remove_arguments((kt_text){symbol.data, size});
        if (kt_text_contains(name, KT_TEXT("/")) && !kt_text_contains(name, KT_TEXT(" ")))
            kt_text_consume_prefix(&name, KT_TEXT("L"));
        kt_text parts[] = {name,
                           kt_text_ends_with(name, KT_INLINED_SUFFIX) ? KT_TEXT("") : annotation};
        if (!cache_name(reader, parts, KT_ARRAY_LENGTH(parts), error))
            return false;
        symbol = kt_text_remove_prefix(symbol, size);
        annotation = KT_INLINED_SUFFIX;
    } while (kt_text_consume_prefix(&symbol, KT_TEXT("->")));
    return true;
}

/* Appends the labels of `line`, if it is a frame, to the cache. */
static bool cache_frame(perf_reader *reader, kt_text line, kt_error *error) {
    kt_perf_frame frame;
    if (!kt_parse_perf_frame(line, &frame))
        return true;
    reader->has_modules |= frame.module.size > 0;
    kt_text symbol = kt_symbol_remove_offset(frame.symbol);
    kt_text annotation = get_annotation(reader->builder->options, frame.module);
    if (!symbol.size || kt_text_equals(symbol, KT_TEXT("[unknown]")))
        return cache_unknown_symbol(reader, &frame, annotation, error);
    if (is_jit_module(frame.module))
        return cache_jit_symbol(reader, symbol, annotation, error);
    return cache_name(reader, (kt_text[]){kt_symbol_remove_arguments(symbol), annotation}, 2,
                      error);
}

static void free_cache(frame_cache *cache) {
    kt_string_table_free(&cache->lines);
    KT_VECTOR_FREE(cache->label_ends);
    KT_VECTOR_FREE(cache->labels);
}

/* Pushes the frames of `line`, if it has any, in place of those from the header. */
static bool push_frames(perf_reader *reader, kt_text line, kt_error *error) {
    frame_cache *cache = &reader->cache;
    if (cache->lines.bytes.count > MAX_CACHE_SIZE)
        free_cache(cache);
    uint32_t index = kt_string_table_intern(&cache->lines, line);
    if (index == KT_NONE)
        return kt_fail_memory(error);
    if (index == cache->label_ends.count) {
        if (!cache_frame(reader, line, error))
            return false;
        if (!KT_VECTOR_PUSH(cache->label_ends, (uint32_t)cache->labels.count))
            return kt_fail_memory(error);
    }
    uint32_t start = index ? cache->label_ends.items[index - 1] : 0;
    for (uint32_t i = cache->label_ends.items[index]; i-- > start;) {
        if (reader->has_header_frame)
            reader->builder->frames.count = 0;
        reader->has_header_frame = false;
        if (!kt_profile_builder_push_label(reader->builder, cache->labels.items[i], error))
            return false;
    }
    return true;
}

static bool end_sample(perf_reader *reader, kt_error *error) {
    bool is_selected = reader->state == IN_SAMPLE;
    reader->state = OUTSIDE_SAMPLE;
    reader->has_header_frame = false;
    if (!is_selected)
        return true;
    if (!kt_profile_builder_push_label(reader->builder, reader->root_label_index, error))
        return false;
    return kt_profile_builder_add_stack(reader->builder, KT_LEAF_FIRST, (double)reader->weight,
                                        error);
}

/* Returns KT_NONE on failure. */
static uint32_t intern_root(perf_reader *reader, const kt_perf_header *header, kt_error *error) {
    const kt_profile_options *options = reader->builder->options;
    kt_output *buffer = &reader->buffer;
    kt_output_clear(buffer);
    for (size_t i = 0; i < header->command.size; i++)
        kt_output_write_char(buffer,
                             header->command.data[i] == ' ' ? '_' : header->command.data[i]);
    if (options->should_include_pid || options->should_include_tid) {
        kt_output_write_char(buffer, '-');
        kt_output_write_text(buffer, header->pid.size ? header->pid : KT_TEXT("?"));
    }
    if (options->should_include_tid) {
        kt_output_write_char(buffer, '/');
        kt_output_write_text(buffer, header->tid.size ? header->tid : KT_TEXT("?"));
    }
    if (!kt_output_check(buffer, error))
        return KT_NONE;
    return kt_profile_builder_intern_name(reader->builder, kt_output_get_text(buffer), error);
}

/* Without -g, perf indents the header and appends the only frame to it. */
static bool begin_sample(perf_reader *reader, const kt_perf_header *header, bool is_indented,
                         kt_error *error) {
    reader->state = IN_SKIPPED_SAMPLE;
    if (kt_text_starts_with(header->event, KT_TEXT("PERF_RECORD_")))
        return true;
    uint32_t event_index = kt_string_table_intern(&reader->events, header->event);
    if (event_index == KT_NONE)
        return kt_fail_memory(error);
    const char *filter = reader->builder->options->event_filter;
    if (reader->event_index == KT_NONE &&
        (!filter || kt_text_equals(header->event, kt_text_of(filter))))
        reader->event_index = event_index;
    if (header->time_ns != KT_ABSENT) {
        reader->min_time_ns = kt_min(reader->min_time_ns, header->time_ns);
        reader->max_time_ns = kt_max(reader->max_time_ns, header->time_ns);
    }
    if (event_index != reader->event_index)
        return true;
    bool has_period = header->period && !reader->should_count_samples;
    reader->state = IN_SAMPLE;
    reader->weight = has_period ? header->period : 1;
    reader->has_periods |= has_period;
    reader->root_label_index = intern_root(reader, header, error);
    if (reader->root_label_index == KT_NONE)
        return false;
    if (!is_indented || !header->rest.size)
        return true;
    bool is_pushed = push_frames(reader, header->rest, error);
    reader->has_header_frame = true;
    return is_pushed;
}

/* A final color code would hide a header's event or a frame's module. In a frame without a module,
 * it is part of the symbol. */
static bool is_colored_line(kt_text line) {
    kt_text rest = line;
    kt_perf_frame frame;
    return consume_final_color_code(&rest) && !kt_parse_perf_frame(line, &frame);
}

/* Returns whether `line`, the last one of the input, is only the start of a frame. */
static bool is_partial_frame(const perf_reader *reader, kt_text line) {
    kt_perf_frame frame;
    if (reader->state != IN_SAMPLE || !kt_text_starts_with(line, KT_TEXT("\t")))
        return false;
    return !kt_parse_perf_frame(line, &frame) || (reader->has_modules && !frame.module.size);
}

static bool read_line(void *context, kt_text line, uint64_t line_number, kt_error *error) {
    perf_reader *reader = context;
    if (KT_UNLIKELY(is_colored_line(line)))
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: line %" PRIu64 ": contains ANSI color codes; remove them, or redirect "
                       "the output of `perf script` to a file",
                       reader->builder->input.name, line_number);
    if (KT_UNLIKELY(kt_is_line_unterminated(line)) && is_partial_frame(reader, line)) {
        reader->is_truncated = true;
        return true;
    }
    kt_perf_header header;
    if (kt_parse_perf_header(line, &header))
        return end_sample(reader, error) &&
               begin_sample(reader, &header, line.data[0] == ' ', error);
    if (!kt_text_trim_end(line).size)
        return end_sample(reader, error);
    if (reader->state == IN_SAMPLE)
        return push_frames(reader, line, error);
    if (reader->state == OUTSIDE_SAMPLE && !is_comment(line) &&
        !kt_text_starts_with(line, KT_TEXT("PERF_RECORD_")))
        kt_import_counters_add(&reader->builder->counters, KT_SKIP_INVALID_LINE, line_number);
    return true;
}

/* Notes the other events, or fails if the selected one does not occur. */
static bool check_events(const perf_reader *reader, kt_error *error) {
    if (!reader->events.count)
        return kt_fail(error, KT_ERR_FORMAT, "%s: contains no perf samples",
                       reader->builder->input.name);
    kt_text *names = kt_allocate(reader->events.count, sizeof *names, error);
    if (!names)
        return false;
    for (size_t i = 0; i < reader->events.count; i++)
        names[i] = kt_string_table_get(&reader->events, i);
    uint32_t index = kt_profile_builder_select_name(reader->builder, "event",
                                                    reader->builder->options->event_filter, names,
                                                    reader->events.count, 0, error);
    free(names);
    return index != KT_NONE;
}

static kt_weight_unit get_unit(const perf_reader *reader) {
    kt_text event = kt_string_table_get(&reader->events, reader->event_index), name = event;
    if (!reader->has_periods)
        name = KT_TEXT("samples");
    else if (kt_text_starts_with(event, KT_TEXT("cpu-clock")) ||
             kt_text_starts_with(event, KT_TEXT("task-clock")))
        name = KT_TEXT("nanoseconds");
    else if (!event.size)
        name = KT_TEXT("events");
    return kt_weight_unit_parse(name, reader->has_periods ? event : KT_TEXT(""));
}

static bool read_samples(perf_reader *reader, const kt_input_file *file, kt_error *error) {
    kt_profile_builder *builder = reader->builder;
    if (!kt_visit_lines(file, builder->request->progress, read_line, reader, error))
        return false;
    /* The last sample of a truncated file may lack its outer frames. */
    if (file->is_truncated || reader->is_truncated)
        kt_import_counters_add(&builder->counters, KT_SKIP_TRUNCATED_TAIL, file->size);
    else if (!end_sample(reader, error))
        return false;
    if (!check_events(reader, error))
        return false;
    builder->input.unit = get_unit(reader);
    builder->input.duration_ticks =
        kt_subtract_saturating(reader->max_time_ns, reader->min_time_ns);
    return true;
}

static bool import_perf_script(const kt_input_file *file, kt_profile_builder *builder,
                               kt_error *error) {
    const kt_text sample_types[] = {KT_TEXT("period"), KT_TEXT("samples")};
    uint32_t type_index = builder->options->sample_type
                              ? kt_profile_builder_select_sample_type(
                                    builder, sample_types, KT_ARRAY_LENGTH(sample_types), 0, error)
                              : 0;
    if (type_index == KT_NONE)
        return false;
    builder->has_used_event_filter = true;
    perf_reader reader = {.builder = builder,
                          .event_index = KT_NONE,
                          .should_count_samples = type_index == 1,
                          .min_time_ns = UINT64_MAX};
    kt_output_init(&reader.buffer);
    bool is_complete = read_samples(&reader, file, error);
    free_cache(&reader.cache);
    kt_string_table_free(&reader.events);
    kt_output_free(&reader.buffer);
    return is_complete;
}

const kt_importer kt_perf_script_importer = {.name = "perf",
                                             .description = "perf script output",
                                             .extensions = (const char *const[]){".perf", nullptr},
                                             .detect_format = detect_perf_script,
                                             .import_samples = import_perf_script};

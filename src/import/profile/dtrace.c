/* The stack aggregations of DTrace and SystemTap: indented frames, leaf first, and then a line that
 * holds only the weight. A blank line may separate the kernel and user parts of one stack. */
#include "base/error.h"
#include "base/number_parse.h"
#include "base/text_scan.h"
#include "import/counters.h"
#include "import/importer.h"
#include "import/profile/builder.h"
#include "import/profile/formats.h"
#include "import/profile/line_reader.h"
#include "import/profile/symbols.h"
#include "io/input_file.h"

typedef struct stack_reader stack_reader;

struct stack_reader {
    kt_profile_builder *builder;
    bool (*push_frame)(stack_reader *reader, kt_text frame, kt_error *error);
    bool is_in_banner, has_stacks;
    kt_output buffer;
};

static bool is_banner(kt_text line) {
    return kt_text_starts_with(line, KT_TEXT("CPU ")) &&
           kt_text_ends_with(kt_text_trim_end(line), KT_TEXT("FUNCTION:NAME"));
}

static bool is_address(kt_text word) {
    return kt_text_consume_prefix(&word, KT_TEXT("0x")) &&
           kt_text_consists_of(word, kt_is_hex_digit);
}

static bool is_dtrace_frame(kt_text frame) {
    return kt_text_contains(frame, KT_TEXT("`")) || is_address(frame);
}

static bool is_systemtap_frame(kt_text frame) {
    return is_address(kt_text_consume_word(&frame)) && kt_text_starts_with(frame, KT_TEXT(" : "));
}

/* Returns whether `prefix` has an indented frame that satisfies `is_frame`, and later a weight. */
static bool has_stack(kt_text prefix, bool (*is_frame)(kt_text)) {
    bool has_frame = false;
    for (kt_text line; kt_read_prefix_line(&prefix, &line);) {
        if (has_frame && kt_text_consists_of(kt_text_trim(line), kt_is_digit))
            return true;
        if (line.size)
            has_frame = kt_is_blank(line.data[0]) && (has_frame || is_frame(kt_text_trim(line)));
    }
    return false;
}

static bool detect_dtrace(kt_text prefix) {
    kt_text rest = prefix, line;
    return (kt_read_prefix_line(&rest, &line) && is_banner(line)) ||
           has_stack(prefix, is_dtrace_frame);
}

static bool detect_systemtap(kt_text prefix) {
    return has_stack(prefix, is_systemtap_frame);
}

/* Returns the offset after the last "->" that separates inlined Java methods, or 0. The arrows of
 * "operator->" and of a return type do not. */
static size_t find_last_inlined_name(kt_text symbol) {
    for (kt_text head = symbol; head.size > 2; head.size--)
        if (kt_text_ends_with(head, KT_TEXT("->")) && !kt_text_ends_with(head, KT_TEXT(" ->")) &&
            !kt_text_ends_with(head, KT_TEXT("operator->")))
            return head.size;
    return 0;
}

/* "module`function+0xOFFSET", or an address. */
static bool push_dtrace_frame(stack_reader *reader, kt_text frame, kt_error *error) {
    kt_text symbol = kt_symbol_remove_arguments(kt_symbol_remove_offset(frame));
    for (size_t offset; (offset = find_last_inlined_name(symbol)); symbol.size = offset - 2) {
        kt_text name = kt_text_remove_prefix(symbol, offset);
        kt_text_consume_suffix(&name, KT_INLINED_SUFFIX);
        uint32_t label_index = kt_intern_name_parts(reader->builder, &reader->buffer,
                                                    (kt_text[]){name, KT_INLINED_SUFFIX}, 2, error);
        if (!kt_profile_builder_push_label(reader->builder, label_index, error))
            return false;
    }
    return kt_profile_builder_push_name(reader->builder, symbol, error);
}

/* "0xADDRESS : function+0xOFFSET/0xSIZE [module]", where all but the address is optional. */
static bool push_systemtap_frame(stack_reader *reader, kt_text frame, kt_error *error) {
    kt_text address = kt_text_consume_word(&frame), name = {};
    if (kt_text_consume_prefix(&frame, KT_TEXT(" :"))) {
        frame.size =
            kt_min(kt_text_find(frame, KT_TEXT("+0x")), kt_text_find(frame, KT_TEXT(" [")));
        name = kt_text_trim(frame);
    }
    return kt_profile_builder_push_name(reader->builder, name.size ? name : address, error);
}

static bool read_line(void *context, kt_text line, uint64_t, kt_error *error) {
    stack_reader *reader = context;
    kt_text content = kt_text_trim(line);
    reader->is_in_banner = content.size && (reader->is_in_banner || is_banner(line));
    if (!content.size || reader->is_in_banner)
        return true;
    double weight;
    if (kt_text_consists_of(content, kt_is_digit) && kt_parse_double(content, &weight)) {
        reader->has_stacks = true;
        return kt_profile_builder_add_stack(reader->builder, KT_LEAF_FIRST, weight, error);
    }
    /* Unindented text is a message of the script. */
    return !kt_is_blank(line.data[0]) || reader->push_frame(reader, content, error);
}

static bool import_stacks(const kt_input_file *file, stack_reader *reader, kt_error *error) {
    kt_profile_builder *builder = reader->builder;
    if (!kt_check_profile_complete(file, error))
        return false;
    kt_output_init(&reader->buffer);
    bool is_complete = kt_visit_lines(file, builder->request->progress, read_line, reader, error);
    kt_output_free(&reader->buffer);
    if (!is_complete)
        return false;
    if (!reader->has_stacks)
        return kt_fail(error, KT_ERR_FORMAT, "%s: contains no stack followed by a weight",
                       file->name);
    if (builder->frames.count)
        kt_import_counters_add(&builder->counters, KT_SKIP_TRUNCATED_TAIL, file->size);
    return true;
}

static bool import_dtrace(const kt_input_file *file, kt_profile_builder *builder, kt_error *error) {
    return import_stacks(file, &(stack_reader){builder, .push_frame = push_dtrace_frame}, error);
}

static bool import_systemtap(const kt_input_file *file, kt_profile_builder *builder,
                             kt_error *error) {
    return import_stacks(file, &(stack_reader){builder, .push_frame = push_systemtap_frame}, error);
}

const kt_importer kt_dtrace_importer = {.name = "dtrace",
                                        .description = "DTrace output",
                                        .extensions = (const char *const[]){".dtrace", nullptr},
                                        .detect_format = detect_dtrace,
                                        .import_samples = import_dtrace};

const kt_importer kt_systemtap_importer = {.name = "systemtap",
                                           .description = "SystemTap output",
                                           .extensions = (const char *const[]){".stap", nullptr},
                                           .detect_format = detect_systemtap,
                                           .import_samples = import_systemtap};

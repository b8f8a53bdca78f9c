#include "import/perfetto/annotations.h"

#include "base/c_locale.h"
#include "base/number_format.h"
#include "base/text.h"
#include "import/chrome/arguments.h"
#include "import/protobuf_reader.h"
#include "import/trace/options.h"
#include "io/json_tokenizer.h"

#include <inttypes.h>
#include <math.h>

/* The fields of DebugAnnotation. */
enum {
    NAME_IID = KT_PROTOBUF_TAG(1, KT_WIRE_VARINT),
    BOOL_VALUE = KT_PROTOBUF_TAG(2, KT_WIRE_VARINT),
    UINT_VALUE = KT_PROTOBUF_TAG(3, KT_WIRE_VARINT),
    INT_VALUE = KT_PROTOBUF_TAG(4, KT_WIRE_VARINT),
    DOUBLE_VALUE = KT_PROTOBUF_TAG(5, KT_WIRE_FIXED64),
    STRING_VALUE = KT_PROTOBUF_TAG(6, KT_WIRE_BYTES),
    POINTER_VALUE = KT_PROTOBUF_TAG(7, KT_WIRE_VARINT),
    JSON_VALUE = KT_PROTOBUF_TAG(9, KT_WIRE_BYTES),
    NAME = KT_PROTOBUF_TAG(10, KT_WIRE_BYTES),
    DICTIONARY_ENTRY = KT_PROTOBUF_TAG(11, KT_WIRE_BYTES),
    STRING_VALUE_IID = KT_PROTOBUF_TAG(17, KT_WIRE_VARINT)
};

/* A field has tag 0 if it is missing. */
typedef struct debug_annotation {
    kt_protobuf_field name, value;
} debug_annotation;

static debug_annotation read_annotation(kt_cursor message) {
    debug_annotation annotation = {};
    for (kt_protobuf_field field; kt_protobuf_read_field(&message, &field);) {
        if (field.tag == NAME_IID || field.tag == NAME)
            annotation.name = field;
        else
            annotation.value = field;
    }
    return annotation;
}

/* Exports write the name and then the value, so this needs no loop. */
void kt_perfetto_read_kui_argument(kt_trace_builder *builder, const kt_perfetto_sequence *sequence,
                                   kt_cursor message, kt_kui_arguments *arguments) {
    uint64_t name_tag = kt_cursor_read_varint(&message);
    uint32_t key = KT_NONE;
    if (name_tag == NAME_IID)
        key = kt_perfetto_find_interned(sequence, KT_INTERNED_ARGUMENT_NAME,
                                        kt_cursor_read_varint(&message));
    else if (name_tag == NAME)
        key = kt_string_table_find(&builder->names, kt_cursor_read_text(&message));
    if (!kt_kui_is_argument(key))
        return;
    uint64_t tag = kt_cursor_read_varint(&message);
    kt_protobuf_field field = {};
    if ((tag & 7) == KT_WIRE_VARINT)
        field.value = kt_cursor_read_long_varint(&message);
    else
        kt_protobuf_read_value(&message, tag, &field);
    if (!kt_cursor_is_in_bounds(&message))
        return;
    uint64_t value = field.value;
    if (tag == STRING_VALUE) {
        kt_kui_arguments_set_text(arguments, builder, key, kt_protobuf_field_get_text(&field));
    } else if (tag == STRING_VALUE_IID) {
        uint32_t name = kt_perfetto_find_interned(sequence, KT_INTERNED_ARGUMENT_VALUE, value);
        if (kt_kui_is_text_argument(key))
            kt_kui_arguments_set(arguments, key, name);
        else
            kt_kui_arguments_set_text(arguments, builder, key,
                                      kt_trace_builder_get_name(builder, name));
    } else if (tag == DOUBLE_VALUE) {
        double time_ns = kt_protobuf_field_get_double(&field) * KT_IMPORT_TICKS_PER_US;
        if (kt_kui_is_time_argument(key) && time_ns >= 0 && time_ns < (double)KT_MAX_TRACE_NS)
            kt_kui_arguments_set(arguments, key, (uint64_t)round(time_ns));
    } else if ((tag & 7) == KT_WIRE_VARINT && !kt_kui_is_text_argument(key)) {
        if (kt_kui_is_time_argument(key))
            value = kt_convert_us_to_ticks(value, KT_IMPORT_TICKS_PER_US);
        kt_kui_arguments_set(arguments, key, value);
    }
}

static void set_label(kt_trace_builder *builder, const kt_perfetto_sequence *sequence,
                      const kt_protobuf_field *field, kt_trace_event *event) {
    char buffer[KT_DOUBLE_BUFFER_SIZE], *end = buffer;
    switch (field->tag) {
    case STRING_VALUE_IID:
        builder->has_labels = true;
        event->label =
            kt_perfetto_find_interned(sequence, KT_INTERNED_ARGUMENT_VALUE, field->value);
        return;
    case STRING_VALUE:
        kt_trace_builder_set_label(builder, event, kt_protobuf_field_get_text(field));
        return;
    case BOOL_VALUE:
        end = stpcpy(buffer, field->value ? "true" : "false");
        break;
    case UINT_VALUE:
        end = kt_format_u64(buffer, field->value);
        break;
    case INT_VALUE:
        end = kt_format_i64(buffer, (int64_t)field->value);
        break;
    case DOUBLE_VALUE:
        end = kt_format_double(buffer, kt_protobuf_field_get_double(field));
        break;
    case POINTER_VALUE:
        end += kt_snprintf(buffer, sizeof buffer, "0x%" PRIx64, field->value);
        break;
    default:
        return;
    }
    kt_trace_builder_set_label(builder, event, (kt_text){buffer, (size_t)(end - buffer)});
}

/* Chromium writes some dictionaries as JSON text. */
static void read_json_label(kt_trace_builder *builder, kt_text text, kt_text path,
                            kt_trace_event *event) {
    kt_json_tokenizer json;
    kt_json_tokenizer_init_text(&json, text);
    kt_text value;
    if (kt_chrome_read_argument(&json, path, &value))
        kt_trace_builder_set_label(builder, event, value);
    kt_trace_builder_check_allocation(builder,
                                      !json.has_failed || json.error.status != KT_ERR_MEMORY);
    kt_json_tokenizer_free(&json);
}

/* Sets `entry` to the next dictionary entry of `dictionary`. Returns false after the last. */
static bool find_next_entry(kt_cursor *dictionary, kt_cursor *entry) {
    for (kt_protobuf_field field; kt_protobuf_read_field(dictionary, &field);) {
        if (field.tag == DICTIONARY_ENTRY) {
            *entry = field.body;
            return true;
        }
    }
    return false;
}

void kt_perfetto_read_label(kt_trace_builder *builder, const kt_perfetto_sequence *sequence,
                            kt_cursor message, kt_trace_event *event) {
    kt_text path = kt_text_of(builder->options->label_argument);
    kt_cursor dictionary = {message.end, message.end};
    do {
        debug_annotation annotation = read_annotation(message);
        kt_text name =
            annotation.name.tag == NAME
                ? kt_protobuf_field_get_text(&annotation.name)
                : kt_trace_builder_get_name(
                      builder, kt_perfetto_find_interned(sequence, KT_INTERNED_ARGUMENT_NAME,
                                                         annotation.name.value));
        if (kt_text_equals(name, path)) {
            set_label(builder, sequence, &annotation.value, event);
            return;
        }
        kt_text inner_path = kt_match_argument_path(path, name);
        if (inner_path.data && annotation.value.tag == JSON_VALUE) {
            read_json_label(builder, kt_protobuf_field_get_text(&annotation.value), inner_path,
                            event);
            return;
        }
        if (inner_path.data) {
            path = inner_path;
            dictionary = message;
        }
    } while (find_next_entry(&dictionary, &message));
}

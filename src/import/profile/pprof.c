/* pprof's profile.proto. The fields of a Profile may be in any order, so they are visited once per
 * level of reference: strings, then functions and mappings, then locations, then samples.
 * protobuf-c unpacks one submessage at a time. */
#include "base/c_locale.h"
#include "base/memory.h"
#include "format/cursor.h"
#include "format/pprof.pb-c.h"
#include "import/importer.h"
#include "import/profile/builder.h"
#include "import/profile/formats.h"
#include "import/profile/pprof_filter.h"
#include "import/profile/pprof_locations.h"
#include "import/protobuf_reader.h"
#include "io/input_file.h"

#include <assert.h>
#include <inttypes.h>

enum profile_tag {
    TAG_SAMPLE_TYPE = KT_PROTOBUF_TAG(1, KT_WIRE_BYTES),
    TAG_SAMPLE = KT_PROTOBUF_TAG(2, KT_WIRE_BYTES),
    TAG_MAPPING = KT_PROTOBUF_TAG(3, KT_WIRE_BYTES),
    TAG_LOCATION = KT_PROTOBUF_TAG(4, KT_WIRE_BYTES),
    TAG_FUNCTION = KT_PROTOBUF_TAG(5, KT_WIRE_BYTES),
    TAG_STRING = KT_PROTOBUF_TAG(6, KT_WIRE_BYTES),
    TAG_DROP_FRAMES = KT_PROTOBUF_TAG(7, KT_WIRE_VARINT),
    TAG_KEEP_FRAMES = KT_PROTOBUF_TAG(8, KT_WIRE_VARINT),
    TAG_DURATION = KT_PROTOBUF_TAG(10, KT_WIRE_VARINT),
    TAG_DEFAULT_SAMPLE_TYPE = KT_PROTOBUF_TAG(14, KT_WIRE_VARINT)
};

/* For detection. The schema has 15 fields, and may grow. */
static constexpr uint64_t MAX_FIELD_NUMBER = 31;
static constexpr size_t MIN_PREFIX_FIELD_COUNT = 64;

typedef KT_VECTOR(kt_text) text_vector;

typedef struct pprof_reader {
    kt_profile_builder *builder;
    kt_byte_vector bytes; /* The whole file. */
    size_t field_offset;  /* Of the field being read. */
    text_vector strings, type_names, unit_names;
    uint64_t drop_index, keep_index, default_type_index; /* Indexes into `strings`. */
    uint32_t value_index;
    kt_hash_map label_by_function_id; /* Only the functions that have a name. */
    kt_pprof_locations locations;
    kt_byte_vector is_dropped;
} pprof_reader;

/* A Perfetto trace is also a sequence of submessages in field 1, but none of its packets consists
 * of the varint fields 1 and 2. */
static bool is_value_type(kt_cursor message) {
    for (kt_protobuf_field field; kt_protobuf_read_field(&message, &field);)
        if (field.tag != KT_PROTOBUF_TAG(1, KT_WIRE_VARINT) &&
            field.tag != KT_PROTOBUF_TAG(2, KT_WIRE_VARINT))
            return false;
    return kt_cursor_is_in_bounds(&message);
}

/* The message has no magic number. The sample types and the strings may follow the prefix. */
static bool is_profile_prefix(kt_cursor message, bool is_partial) {
    size_t repeated_field_count = 0;
    bool has_sample_type = false, has_strings = false;
    for (kt_protobuf_field field; kt_protobuf_read_field(&message, &field);) {
        const ProtobufCFieldDescriptor *descriptor = protobuf_c_message_descriptor_get_field(
            &kt_pprof__profile__descriptor, (unsigned)(field.tag >> 3));
        bool is_bytes = (field.tag & 7) == KT_WIRE_BYTES;
        if (field.tag >> 3 == 0 || field.tag >> 3 > MAX_FIELD_NUMBER ||
            (descriptor && is_bytes != (descriptor->label == PROTOBUF_C_LABEL_REPEATED)))
            return false;
        if ((field.tag == TAG_SAMPLE_TYPE && !is_value_type(field.body)) ||
            (field.tag == TAG_STRING && !has_strings && field.value))
            return false;
        has_sample_type |= field.tag == TAG_SAMPLE_TYPE && field.value;
        repeated_field_count += descriptor && is_bytes;
        has_strings |= field.tag == TAG_STRING;
    }
    return has_sample_type || (is_partial && repeated_field_count >= MIN_PREFIX_FIELD_COUNT);
}

static bool detect_pprof(kt_text prefix) {
    /* The cursor reads past the end of its message. */
    uint8_t padded[KT_INPUT_PREFIX_SIZE + KT_PADDING];
    size_t size = kt_min(prefix.size, KT_INPUT_PREFIX_SIZE);
    if (!size)
        return false;
    memcpy(padded, prefix.data, size);
    memset(padded + size, 0, KT_PADDING);
    return is_profile_prefix((kt_cursor){padded, padded + size}, size == KT_INPUT_PREFIX_SIZE);
}

KT_PRINTF(3, 4)
static bool fail_at_field(const pprof_reader *reader, kt_error *error, const char *format, ...) {
    char cause[128];
    va_list arguments;
    va_start(arguments, format);
    kt_vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    kt_error_set(error, KT_ERR_FORMAT, "%s: invalid pprof profile: %s (at byte %zu)",
                 reader->builder->input.name, cause, reader->field_offset);
    kt_error_set_offset(error, reader->field_offset);
    return false;
}

static bool get_string(const pprof_reader *reader, uint64_t index, kt_text *text, kt_error *error) {
    *text = KT_TEXT("");
    if (index >= reader->strings.count)
        return fail_at_field(reader, error, "string index %" PRIu64 " exceeds the table size %zu",
                             index, reader->strings.count);
    *text = reader->strings.items[index];
    return true;
}

static bool read_strings_and_scalars(pprof_reader *reader, kt_error *error) {
    kt_cursor message = {reader->bytes.items, reader->bytes.items + reader->bytes.count};
    for (kt_protobuf_field field; kt_protobuf_read_field(&message, &field);) {
        if (field.tag == TAG_STRING &&
            !KT_VECTOR_PUSH(reader->strings, kt_protobuf_field_get_text(&field)))
            return kt_fail_memory(error);
        if (field.tag == TAG_DROP_FRAMES)
            reader->drop_index = field.value;
        else if (field.tag == TAG_KEEP_FRAMES)
            reader->keep_index = field.value;
        else if (field.tag == TAG_DEFAULT_SAMPLE_TYPE)
            reader->default_type_index = field.value;
        else if (field.tag == TAG_DURATION && field.value <= INT64_MAX)
            reader->builder->input.duration_ticks = field.value;
        reader->field_offset = (size_t)(message.position - reader->bytes.items);
    }
    if (!kt_cursor_is_in_bounds(&message))
        return fail_at_field(reader, error, "truncated or malformed field");
    if (!reader->strings.count || reader->strings.items[0].size)
        return fail_at_field(reader, error, "the string table must start with an empty string");
    return true;
}

/* Processes one unpacked submessage. */
typedef bool (*message_visitor)(pprof_reader *reader, const void *message, kt_error *error);

static bool visit_messages(pprof_reader *reader, enum profile_tag tag,
                           const ProtobufCMessageDescriptor *descriptor,
                           message_visitor visit_message, kt_error *error) {
    kt_cursor profile = {reader->bytes.items, reader->bytes.items + reader->bytes.count};
    for (kt_protobuf_field field; kt_protobuf_read_field(&profile, &field);) {
        if (field.tag != tag)
            continue;
        assert(field.body.position);
        reader->field_offset = (size_t)(field.body.position - reader->bytes.items);
        ProtobufCMessage *message =
            protobuf_c_message_unpack(descriptor, nullptr, field.value, field.body.position);
        if (!message)
            return fail_at_field(reader, error, "malformed %s", descriptor->short_name);
        bool is_valid = visit_message(reader, message, error);
        protobuf_c_message_free_unpacked(message, nullptr);
        if (!is_valid)
            return false;
    }
    return true;
}

static bool read_sample_type(pprof_reader *reader, const void *message, kt_error *error) {
    const KtPprof__ValueType *value_type = message;
    kt_text type, unit;
    if (!get_string(reader, (uint64_t)value_type->type, &type, error) ||
        !get_string(reader, (uint64_t)value_type->unit, &unit, error))
        return false;
    if (!KT_VECTOR_PUSH(reader->type_names, type) || !KT_VECTOR_PUSH(reader->unit_names, unit))
        return kt_fail_memory(error);
    return true;
}

static bool select_sample_type(pprof_reader *reader, kt_error *error) {
    const text_vector *names = &reader->type_names;
    kt_text default_name;
    if (!names->count)
        return fail_at_field(reader, error, "no sample type");
    if (!get_string(reader, reader->default_type_index, &default_name, error))
        return false;
    uint32_t index = (uint32_t)names->count - 1;
    for (uint32_t i = 0; default_name.size && i < names->count; i++)
        if (kt_text_equals(names->items[i], default_name))
            index = i;
    index = kt_profile_builder_select_sample_type(reader->builder, names->items, names->count,
                                                  index, error);
    if (index == KT_NONE)
        return false;
    reader->value_index = index;
    reader->builder->input.unit =
        kt_get_pprof_unit(names->items[index], reader->unit_names.items[index]);
    return true;
}

static bool read_function(pprof_reader *reader, const void *message, kt_error *error) {
    const KtPprof__Function *function = message;
    kt_text name;
    if (!get_string(reader, (uint64_t)function->name, &name, error))
        return false;
    if (!name.size)
        return true;
    uint32_t label_index = kt_profile_builder_intern_name(reader->builder, name, error);
    if (label_index == KT_NONE)
        return false;
    return kt_check_allocation(
        kt_hash_map_put(&reader->label_by_function_id, function->id, label_index), error);
}

static bool read_mapping(pprof_reader *reader, const void *message, kt_error *error) {
    const KtPprof__Mapping *mapping = message;
    kt_text path;
    return get_string(reader, (uint64_t)mapping->filename, &path, error) &&
           kt_pprof_locations_add_mapping(&reader->locations, reader->builder, mapping->id, path,
                                          error);
}

static bool read_location(pprof_reader *reader, const void *message, kt_error *error) {
    const KtPprof__Location *location = message;
    if (!kt_pprof_locations_add_location(&reader->locations, location->id, location->mapping_id,
                                         error))
        return false;
    for (size_t i = 0; i < location->n_line; i++) {
        uint32_t label_index =
            kt_hash_map_get(&reader->label_by_function_id, location->line[i]->function_id);
        if (label_index != KT_NONE &&
            !kt_pprof_locations_add_function(&reader->locations, label_index, error))
            return false;
    }
    return true;
}

static bool read_sample(pprof_reader *reader, const void *message, kt_error *error) {
    const KtPprof__Sample *sample = message;
    if (sample->n_value != reader->type_names.count)
        return fail_at_field(reader, error, "a sample has %zu values, expected %zu",
                             sample->n_value, reader->type_names.count);
    for (size_t i = 0; i < sample->n_location_id; i++) {
        const kt_pprof_location *location =
            kt_pprof_locations_find(&reader->locations, sample->location_id[i]);
        if (!location)
            return fail_at_field(reader, error, "undefined location %" PRIu64,
                                 sample->location_id[i]);
        if (!kt_pprof_locations_push_frames(&reader->locations, location, reader->builder, error))
            return false;
    }
    kt_remove_dropped_frames(reader->builder, &reader->is_dropped);
    return kt_profile_builder_add_stack(reader->builder, KT_LEAF_FIRST,
                                        (double)sample->value[reader->value_index], error);
}

static bool match_dropped_frames(pprof_reader *reader, kt_error *error) {
    kt_text drop_pattern, keep_pattern;
    if (!get_string(reader, reader->drop_index, &drop_pattern, error) ||
        !get_string(reader, reader->keep_index, &keep_pattern, error))
        return false;
    return kt_match_dropped_frames(reader->builder, drop_pattern, keep_pattern, &reader->is_dropped,
                                   error);
}

/* The passes after the strings, in order. `finish_pass` may be null. */
static const struct {
    enum profile_tag tag;
    const ProtobufCMessageDescriptor *descriptor;
    message_visitor visit_message;
    bool (*finish_pass)(pprof_reader *reader, kt_error *error);
} passes[] = {
    {TAG_SAMPLE_TYPE, &kt_pprof__value_type__descriptor, read_sample_type, select_sample_type},
    {TAG_FUNCTION, &kt_pprof__function__descriptor, read_function, match_dropped_frames},
    {TAG_MAPPING, &kt_pprof__mapping__descriptor, read_mapping, nullptr},
    {TAG_LOCATION, &kt_pprof__location__descriptor, read_location, nullptr},
    {TAG_SAMPLE, &kt_pprof__sample__descriptor, read_sample, nullptr}};

static bool read_profile(pprof_reader *reader, const kt_input_file *file, kt_error *error) {
    if (!kt_check_profile_complete(file, error))
        return false;
    if (!kt_input_file_read(file, 0, file->size, &reader->bytes, error))
        return false;
    if (!read_strings_and_scalars(reader, error))
        return false;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(passes); i++) {
        if (!visit_messages(reader, passes[i].tag, passes[i].descriptor, passes[i].visit_message,
                            error))
            return false;
        if (passes[i].finish_pass && !passes[i].finish_pass(reader, error))
            return false;
    }
    return true;
}

static bool import_pprof(const kt_input_file *file, kt_profile_builder *builder, kt_error *error) {
    pprof_reader reader = {.builder = builder};
    bool is_complete = read_profile(&reader, file, error);
    KT_VECTOR_FREE(reader.bytes);
    KT_VECTOR_FREE(reader.strings);
    KT_VECTOR_FREE(reader.type_names);
    KT_VECTOR_FREE(reader.unit_names);
    KT_VECTOR_FREE(reader.is_dropped);
    kt_hash_map_free(&reader.label_by_function_id);
    kt_pprof_locations_free(&reader.locations);
    return is_complete;
}

const kt_importer kt_pprof_importer = {.name = "pprof",
                                       .description = "pprof",
                                       .extensions =
                                           (const char *const[]){".pprof", ".pb", ".prof", nullptr},
                                       .detect_format = detect_pprof,
                                       .import_samples = import_pprof};

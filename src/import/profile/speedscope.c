/* speedscope's JSON format. Members may be in any order, so a first pass reads the frames and
 * records the position of each profile's arrays, and a second pass reads those arrays.
 *
 * Functions that take `error` set it for failures other than those stored in the tokenizer. */
#include "base/memory.h"
#include "base/number_parse.h"
#include "calltree/call_tree.h"
#include "calltree/weight_unit.h"
#include "import/importer.h"
#include "import/profile/builder.h"
#include "import/profile/formats.h"
#include "io/input_file.h"
#include "io/json_tokenizer.h"

#include <inttypes.h>
#include <math.h>

typedef struct profile_header {
    bool is_evented;
    uint32_t label_index; /* Of its name, or KT_NONE. */
    kt_weight_kind unit_kind;
    double ns_per_weight;
    kt_json_position samples, weights, events; /* The offset is 0 for a missing member. */
} profile_header;

typedef struct open_frame {
    int64_t frame_index; /* -1 for the profile's name. */
    uint32_t label_index;
    uint32_t node_index; /* KT_NONE until the frame or a callee has weight. */
} open_frame;

typedef struct speedscope_reader {
    kt_profile_builder *builder;
    kt_json_tokenizer json;
    kt_u32_vector frame_labels;
    KT_VECTOR(profile_header) profiles;
    kt_weight_unit finest_time_unit;
    KT_VECTOR(double) weights;   /* Of the current sampled profile. */
    KT_VECTOR(open_frame) stack; /* Of the current evented profile. */
    double weight_factor;        /* Converts the current profile's weights to the common unit. */
} speedscope_reader;

static bool detect_speedscope(kt_text prefix) {
    return kt_json_prefix_has_key(prefix, "profiles") ||
           kt_json_prefix_has_nested_key(prefix, "shared", "frames");
}

/* Sets `label_index` from a string, or skips a value of another type. */
static bool read_name(speedscope_reader *reader, uint32_t *label_index, kt_error *error) {
    kt_text name;
    if (kt_json_peek_type(&reader->json) != KT_JSON_STRING) {
        kt_json_skip_value(&reader->json);
    } else if (kt_json_read_string(&reader->json, &name)) {
        *label_index = kt_profile_builder_intern_name(reader->builder, name, error);
        return *label_index != KT_NONE;
    }
    return true;
}

static bool read_frame(speedscope_reader *reader, kt_error *error) {
    kt_json_tokenizer *json = &reader->json;
    uint32_t label_index = KT_NONE;
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key);) {
        if (!kt_text_equals(key, KT_TEXT("name")))
            kt_json_skip_value(json);
        else if (!read_name(reader, &label_index, error))
            return false;
    }
    if (label_index == KT_NONE)
        kt_json_fail(json, "a frame has no name");
    return kt_check_allocation(KT_VECTOR_PUSH(reader->frame_labels, label_index), error);
}

static bool read_shared(speedscope_reader *reader, kt_error *error) {
    kt_json_tokenizer *json = &reader->json;
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key);) {
        if (!kt_text_equals(key, KT_TEXT("frames"))) {
            kt_json_skip_value(json);
            continue;
        }
        for (kt_json_enter_array(json); kt_json_next_element(json);)
            if (!read_frame(reader, error))
                return false;
    }
    return true;
}

static void read_unit(speedscope_reader *reader, profile_header *header) {
    kt_text name;
    if (!kt_json_read_string(&reader->json, &name))
        return;
    kt_weight_unit unit = kt_weight_unit_parse(name, KT_TEXT(""));
    header->unit_kind = unit.kind;
    header->ns_per_weight = unit.ns_per_weight;
    if (unit.kind == KT_WEIGHT_TIME &&
        (reader->finest_time_unit.kind != KT_WEIGHT_TIME ||
         unit.ns_per_weight < reader->finest_time_unit.ns_per_weight))
        reader->finest_time_unit = unit;
}

static void read_type(kt_json_tokenizer *json, profile_header *header) {
    kt_text type;
    if (!kt_json_read_string(json, &type))
        return;
    header->is_evented = kt_text_equals(type, KT_TEXT("evented"));
    if (!header->is_evented && !kt_text_equals(type, KT_TEXT("sampled")))
        kt_json_fail(json, "invalid profile type: expected \"sampled\" or \"evented\"");
}

static bool read_profile_header(speedscope_reader *reader, kt_error *error) {
    kt_json_tokenizer *json = &reader->json;
    profile_header header = {.label_index = KT_NONE};
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key);) {
        if (kt_text_equals(key, KT_TEXT("name"))) {
            if (!read_name(reader, &header.label_index, error))
                return false;
        } else if (kt_text_equals(key, KT_TEXT("type"))) {
            read_type(json, &header);
        } else if (kt_text_equals(key, KT_TEXT("unit"))) {
            read_unit(reader, &header);
        } else {
            if (kt_text_equals(key, KT_TEXT("samples")))
                header.samples = kt_json_get_position(json);
            else if (kt_text_equals(key, KT_TEXT("weights")))
                header.weights = kt_json_get_position(json);
            else if (kt_text_equals(key, KT_TEXT("events")))
                header.events = kt_json_get_position(json);
            kt_json_skip_value(json);
        }
    }
    if (header.is_evented ? !header.events.offset
                          : !header.samples.offset || !header.weights.offset)
        kt_json_fail(json, "a profile has no %s",
                     header.is_evented ? "events" : "samples or weights");
    return kt_check_allocation(KT_VECTOR_PUSH(reader->profiles, header), error);
}

static bool read_headers(speedscope_reader *reader, kt_error *error) {
    kt_json_tokenizer *json = &reader->json;
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key);) {
        if (kt_text_equals(key, KT_TEXT("shared"))) {
            if (!read_shared(reader, error))
                return false;
        } else if (kt_text_equals(key, KT_TEXT("profiles"))) {
            for (kt_json_enter_array(json); kt_json_next_element(json);)
                if (!read_profile_header(reader, error))
                    return false;
        } else {
            kt_json_skip_value(json);
        }
    }
    if (kt_json_expect_end(json) && !reader->profiles.count)
        kt_json_fail(json, "the document has no profiles");
    return kt_json_tokenizer_check(json, error);
}

/* Profiles whose units cannot be added become different sample types. */
static bool select_unit(speedscope_reader *reader, kt_error *error) {
    static const char *const kind_names[] = {
        [KT_WEIGHT_COUNT] = "samples", [KT_WEIGHT_TIME] = "time", [KT_WEIGHT_BYTES] = "bytes"};
    kt_text names[KT_ARRAY_LENGTH(kind_names)];
    kt_weight_kind kinds[KT_ARRAY_LENGTH(kind_names)];
    bool is_listed[KT_ARRAY_LENGTH(kind_names)] = {};
    size_t count = 0;
    for (size_t i = 0; i < reader->profiles.count; i++) {
        kt_weight_kind kind = reader->profiles.items[i].unit_kind;
        if (is_listed[kind])
            continue;
        is_listed[kind] = true;
        kinds[count] = kind;
        names[count++] = kt_text_of(kind_names[kind]);
    }
    uint32_t index = kt_profile_builder_select_sample_type(reader->builder, names, count, 0, error);
    if (index >= count)
        return false;
    reader->builder->input.unit = kinds[index] == KT_WEIGHT_TIME
                                      ? reader->finest_time_unit
                                      : kt_weight_unit_parse(names[index], KT_TEXT(""));
    return true;
}

/* Reads a frame index into `index`, and returns whether it is valid. */
static bool read_frame_index(speedscope_reader *reader, int64_t *index) {
    if (!kt_json_read_i64(&reader->json, index))
        return false;
    if ((uint64_t)*index >= reader->frame_labels.count)
        return kt_json_fail(&reader->json, "invalid frame index %" PRId64 ": there are %zu frames",
                            *index, reader->frame_labels.count);
    return true;
}

/* An empty stack is idle time. */
static bool read_sample(speedscope_reader *reader, uint32_t root_label_index, double weight,
                        kt_error *error) {
    kt_profile_builder *builder = reader->builder;
    kt_json_enter_array(&reader->json);
    for (int64_t index; kt_json_next_element(&reader->json) && read_frame_index(reader, &index);) {
        if (!builder->frames.count && root_label_index != KT_NONE &&
            !kt_profile_builder_push_label(builder, root_label_index, error))
            return false;
        if (!kt_profile_builder_push_label(builder, reader->frame_labels.items[index], error))
            return false;
    }
    return !builder->frames.count ||
           kt_profile_builder_add_stack(builder, KT_ROOT_FIRST, weight * reader->weight_factor,
                                        error);
}

static bool read_sampled_profile(speedscope_reader *reader, const profile_header *header,
                                 kt_error *error) {
    kt_json_tokenizer *json = &reader->json;
    reader->weights.count = 0;
    kt_json_seek(json, header->weights);
    kt_json_enter_array(json);
    for (double weight; kt_json_next_element(json) && kt_json_read_double(json, &weight);)
        if (!KT_VECTOR_PUSH(reader->weights, weight))
            return kt_fail_memory(error);
    size_t sample_count = 0;
    kt_json_seek(json, header->samples);
    for (kt_json_enter_array(json); kt_json_next_element(json); sample_count++) {
        if (sample_count >= reader->weights.count)
            kt_json_skip_value(json);
        else if (!read_sample(reader, header->label_index, reader->weights.items[sample_count],
                              error))
            return false;
    }
    if (sample_count != reader->weights.count)
        kt_json_fail(json, "a profile has %zu samples but %zu weights", sample_count,
                     reader->weights.count);
    return true;
}

/* Adds `weight` to the open stack, and first inserts the frames that have no node yet. */
static bool add_interval(speedscope_reader *reader, double weight, kt_error *error) {
    open_frame *frames = reader->stack.items;
    size_t index = reader->stack.count;
    if (weight == 0 || !index || frames[index - 1].frame_index < 0)
        return true;
    while (index && frames[index - 1].node_index == KT_NONE)
        index--;
    uint32_t node_index = index ? frames[index - 1].node_index : KT_TREE_ROOT;
    for (; index < reader->stack.count; index++) {
        node_index = kt_tree_get_or_add_child(reader->builder->tree, node_index,
                                              frames[index].label_index, error);
        if (node_index == KT_NONE)
            return false;
        frames[index].node_index = node_index;
    }
    return kt_profile_builder_add_weight(reader->builder, node_index,
                                         weight * reader->weight_factor, error);
}

/* The sum of both fields, one of which is 0. An unsigned integer literal is kept exact, because a
 * double resolves Unix time in nanoseconds only to 256 ns. */
typedef struct event_time {
    uint64_t integer;
    double real;
} event_time;

static void read_event_time(kt_json_tokenizer *json, event_time *time) {
    kt_text literal;
    if (!kt_json_read_number(json, &literal))
        return;
    uint64_t integer;
    double real;
    if (kt_parse_u64(literal, &integer))
        *time = (event_time){.integer = integer};
    else
        *time = (event_time){.real = kt_parse_double(literal, &real) ? real : (double)NAN};
}

static double subtract_times(event_time end, event_time start) {
    double integer_difference = end.integer >= start.integer
                                    ? (double)(end.integer - start.integer)
                                    : -(double)(start.integer - end.integer);
    return integer_difference + (end.real - start.real);
}

typedef struct profile_event {
    char type; /* 'O' or 'C'. */
    int64_t frame_index;
    event_time time;
} profile_event;

/* Returns whether the event is valid. */
static bool read_event(speedscope_reader *reader, profile_event *event) {
    kt_json_tokenizer *json = &reader->json;
    *event = (profile_event){.frame_index = -1, .time.real = NAN};
    kt_json_enter_object(json);
    for (kt_text key, type; kt_json_next_member(json, &key);) {
        if (kt_text_equals(key, KT_TEXT("frame")))
            read_frame_index(reader, &event->frame_index);
        else if (kt_text_equals(key, KT_TEXT("at")))
            read_event_time(json, &event->time);
        else if (!kt_text_equals(key, KT_TEXT("type")))
            kt_json_skip_value(json);
        else if (kt_json_read_string(json, &type) && type.size == 1)
            event->type = type.data[0];
    }
    if ((event->type != 'O' && event->type != 'C') || event->frame_index < 0 ||
        !isfinite(event->time.real))
        return kt_json_fail(json, "an event requires a type of \"O\" or \"C\", a frame and a time");
    return !json->has_failed;
}

static bool read_evented_profile(speedscope_reader *reader, const profile_header *header,
                                 kt_error *error) {
    kt_json_tokenizer *json = &reader->json;
    reader->stack.count = 0;
    if (header->label_index != KT_NONE &&
        !KT_VECTOR_PUSH(reader->stack, (open_frame){-1, header->label_index, KT_NONE}))
        return kt_fail_memory(error);
    size_t base_depth = reader->stack.count;
    event_time time = {.real = -INFINITY};
    kt_json_seek(json, header->events);
    kt_json_enter_array(json);
    for (profile_event event; kt_json_next_element(json) && read_event(reader, &event);) {
        double duration = subtract_times(event.time, time);
        if (duration < 0)
            kt_json_fail(json, "the event time is less than the previous one by %g", -duration);
        else if (!add_interval(reader, duration, error))
            return false;
        time = event.time;
        open_frame frame = {event.frame_index, reader->frame_labels.items[event.frame_index],
                            KT_NONE};
        if (event.type == 'O') {
            if (!KT_VECTOR_PUSH(reader->stack, frame))
                return kt_fail_memory(error);
        } else if (reader->stack.count &&
                   KT_VECTOR_LAST(reader->stack).frame_index == event.frame_index) {
            reader->stack.count--;
        } else {
            kt_json_fail(json, "frame %" PRId64 " is closed, but is not the innermost open frame",
                         event.frame_index);
        }
    }
    if (reader->stack.count > base_depth)
        kt_json_fail(json, "frame %" PRId64 " is still open at the end of its profile",
                     KT_VECTOR_LAST(reader->stack).frame_index);
    return true;
}

static bool read_document(speedscope_reader *reader, kt_error *error) {
    if (!read_headers(reader, error) || !select_unit(reader, error))
        return false;
    const kt_weight_unit *unit = &reader->builder->input.unit;
    for (size_t i = 0; i < reader->profiles.count; i++) {
        profile_header header = reader->profiles.items[i];
        if (header.unit_kind != unit->kind)
            continue;
        if (reader->profiles.count == 1)
            header.label_index = KT_NONE;
        reader->weight_factor =
            unit->kind == KT_WEIGHT_TIME ? header.ns_per_weight / unit->ns_per_weight : 1;
        if (!(header.is_evented ? read_evented_profile : read_sampled_profile)(reader, &header,
                                                                               error))
            return false;
        if (!kt_json_tokenizer_check(&reader->json, error))
            return false;
    }
    return true;
}

static bool import_speedscope(const kt_input_file *file, kt_profile_builder *builder,
                              kt_error *error) {
    speedscope_reader reader = {.builder = builder};
    kt_json_tokenizer_init(&reader.json, file);
    bool is_complete = read_document(&reader, error);
    kt_json_tokenizer_free(&reader.json);
    KT_VECTOR_FREE(reader.frame_labels);
    KT_VECTOR_FREE(reader.profiles);
    KT_VECTOR_FREE(reader.weights);
    KT_VECTOR_FREE(reader.stack);
    return is_complete;
}

const kt_importer kt_speedscope_importer = {.name = "speedscope",
                                            .description = "speedscope JSON",
                                            .extensions =
                                                (const char *const[]){".speedscope.json", nullptr},
                                            .detect_format = detect_speedscope,
                                            .import_samples = import_speedscope};

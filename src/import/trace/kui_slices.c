#include "import/trace/kui_slices.h"

#include "base/number_format.h"
#include "base/number_parse.h"
#include "base/text.h"
#include "import/trace/options.h"

#include <float.h>
#include <math.h>

/* Returns the value of the eight hexadecimal digits at `digits`, converting them in parallel. */
static uint64_t parse_hex32(const char *digits) {
    uint64_t word;
    memcpy(&word, digits, sizeof word);
    word = (word & 0x0F0F0F0F0F0F0F0FULL) + (word >> 6 & 0x0101010101010101ULL) * 9;
    word = (word << 4 | word >> 8) & 0x00FF00FF00FF00FFULL;
    word = (word << 8 | word >> 16) & 0x0000FFFF0000FFFFULL;
    return (word << 16 | word >> 32) & UINT32_MAX;
}

bool kt_kui_parse_node(kt_text text, uint64_t *value) {
    if (text.size != 16)
        return false;
    *value = parse_hex32(text.data) << 32 | parse_hex32(text.data + 8);
    /* Formatting the value again is cheaper than testing each digit. */
    char digits[KT_INTEGER_BUFFER_SIZE];
    kt_format_hex64(digits, *value);
    return !memcmp(digits, text.data, 16);
}

void kt_kui_arguments_set_text(kt_kui_arguments *arguments, kt_trace_builder *builder, uint32_t key,
                               kt_text text) {
    uint64_t value;
    if (kt_kui_is_text_argument(key))
        value = kt_trace_builder_intern(builder, text);
    else if (!(key == KT_KNOWN_NODE ? kt_kui_parse_node(text, &value) : kt_parse_u64(text, &value)))
        return;
    else if (kt_kui_is_time_argument(key))
        value = kt_convert_us_to_ticks(value, KT_IMPORT_TICKS_PER_US);
    kt_kui_arguments_set(arguments, key, value);
}

static float parse_float(kt_text text) {
    double value;
    return kt_parse_double(text, &value) && fabs(value) <= FLT_MAX ? (float)value : 0;
}

void kt_kui_set_session_field(kt_trace_builder *builder, kt_text key, kt_text value) {
    kt_source_session *session = &builder->session;
    if (kt_text_equals(key, KT_TEXT("kui"))) {
        session->is_present = true;
        session->kui = kt_trace_builder_intern(builder, value);
    } else if (kt_text_equals(key, KT_TEXT("app"))) {
        session->app = kt_trace_builder_intern(builder, value);
    } else if (kt_text_equals(key, KT_TEXT("platform"))) {
        session->platform = kt_trace_builder_intern(builder, value);
    } else if (kt_text_equals(key, KT_TEXT("refresh_hz"))) {
        session->numbers.refresh_hz = parse_float(value);
    } else if (kt_text_equals(key, KT_TEXT("budget_ms"))) {
        session->numbers.budget_ms = parse_float(value);
    } else if (kt_text_equals(key, KT_TEXT("scale"))) {
        session->numbers.scale = parse_float(value);
    } else if (kt_text_equals(key, KT_TEXT("wall_ms"))) {
        if (!kt_parse_u64(value, &session->numbers.wall_ms))
            session->numbers.wall_ms = 0;
    }
}

static bool has_argument(const kt_kui_arguments *arguments, uint32_t key) {
    return arguments->present_mask >> key & 1;
}

static uint64_t get_argument(const kt_kui_arguments *arguments, uint32_t key,
                             uint64_t default_value) {
    return has_argument(arguments, key) ? arguments->values[key] : default_value;
}

static kt_kui_role get_slice_role(const kt_trace_builder *builder, const kt_trace_event *event,
                                  const kt_kui_arguments *arguments) {
    if (has_argument(arguments, KT_KNOWN_SELF_US) && has_argument(arguments, KT_KNOWN_ID))
        return KT_KUI_ROLE_SPAN;
    if (event->category == KT_KNOWN_LOOP && event->name == KT_KNOWN_ASLEEP)
        return KT_KUI_ROLE_SLEEP;
    if (!has_argument(arguments, KT_KNOWN_FRAME))
        return KT_KUI_ROLE_NONE;
    if (event->category == KT_KNOWN_FRAME &&
        (has_argument(arguments, KT_KNOWN_NODES) || has_argument(arguments, KT_KNOWN_UNFINISHED)))
        return KT_KUI_ROLE_FRAME;
    bool is_present = builder->is_kui_export && event->category == KT_KNOWN_PRESENT;
    return is_present ? KT_KUI_ROLE_PRESENT_SLICE : KT_KUI_ROLE_NONE;
}

/* Adds the size of `name` to `kui_text_bytes` and enforces `max_name_bytes`. An event refers to an
 * interned text in a few bytes, but kui_records.c scans or copies all of it for each event. */
static void count_text_bytes(kt_trace_builder *builder, uint32_t name) {
    builder->kui_text_bytes += kt_trace_builder_get_name(builder, name).size;
    if (builder->kui_text_bytes > builder->max_name_bytes)
        kt_trace_builder_fail_limit(builder, builder->max_name_bytes, "bytes of names");
}

static bool add_frame(kt_trace_builder *builder, kt_trace_event *frame,
                      const kt_kui_arguments *arguments) {
    kt_change change = KT_CHANGE_UNKNOWN;
    if (has_argument(arguments, KT_KNOWN_UNCHANGED))
        change = arguments->values[KT_KNOWN_UNCHANGED] ? KT_UNCHANGED : KT_CHANGED;
    frame->name = KT_KNOWN_EMPTY;
    frame->label = (uint32_t)get_argument(arguments, KT_KNOWN_CAUSES, 0);
    frame->flags |= get_argument(arguments, KT_KNOWN_UNFINISHED, 0) ? KT_TRACE_IS_CUT : 0;
    frame->kui_values[0] = arguments->values[KT_KNOWN_FRAME];
    frame->kui_values[1] =
        kt_pack_u32_pair((uint32_t)get_argument(arguments, KT_KNOWN_NODES, 0), change);
    kt_trace_builder_add_event(builder, frame);

    kt_trace_event part = {.time_ns = frame->time_ns,
                           .cpu_ns = KT_ABSENT,
                           .track = frame->track,
                           .label = (uint32_t)get_argument(arguments, KT_KNOWN_HOLDERS, 0),
                           .kind = KT_TRACE_INSTANT,
                           .kui_role = KT_KUI_ROLE_HOLDERS};
    count_text_bytes(builder, frame->label);
    count_text_bytes(builder, part.label);
    if (part.label)
        kt_trace_builder_add_event(builder, &part);
    part.kui_role = KT_KUI_ROLE_PRESENT;
    part.kui_values[0] = get_argument(arguments, KT_KNOWN_RENDER_US, 0);
    part.kui_values[1] = get_argument(arguments, KT_KNOWN_WAIT_US, 0);
    if (has_argument(arguments, KT_KNOWN_RENDER_US))
        kt_trace_builder_add_event(builder, &part);
    return !builder->has_failed;
}

static void translate_slice(kt_trace_event *event, const kt_kui_arguments *arguments) {
    if (event->kui_role == KT_KUI_ROLE_SPAN) {
        event->name = event->name == KT_KNOWN_UNNAMED ? KT_KNOWN_EMPTY : event->name;
        event->cpu_ns = get_argument(arguments, KT_KNOWN_CPU_US, KT_ABSENT);
        event->flags |= KT_TRACE_CPU_IS_TOTAL;
        event->flags |= get_argument(arguments, KT_KNOWN_CUT, 0) ? KT_TRACE_IS_CUT : 0;
        event->kui_values[0] = get_argument(arguments, KT_KNOWN_NODE, 0);
        event->kui_values[1] =
            kt_pack_u32_pair((uint32_t)arguments->values[KT_KNOWN_ID],
                             (uint32_t)get_argument(arguments, KT_KNOWN_PARENT, 0));
    } else if (event->kui_role == KT_KUI_ROLE_SLEEP) {
        event->kui_values[0] = get_argument(arguments, KT_KNOWN_UNTIL_US, KT_ABSENT);
    } else if (event->kui_role == KT_KUI_ROLE_PRESENT_SLICE) {
        event->kui_values[0] = arguments->values[KT_KNOWN_FRAME];
    }
}

static void translate_input(kt_trace_event *event, const kt_kui_arguments *arguments) {
    uint64_t time_ns = kt_subtract_saturating(event->time_ns, kt_encode_trace_time(0));
    event->duration_ns =
        kt_subtract_saturating(get_argument(arguments, KT_KNOWN_UNTIL_US, 0), time_ns);
    event->kui_values[0] = get_argument(arguments, KT_KNOWN_OS_US, KT_ABSENT);
    event->kui_values[1] = get_argument(arguments, KT_KNOWN_COUNT, 1);
}

static void translate_instant(kt_trace_event *event, const kt_kui_arguments *arguments) {
    static const struct {
        kt_kui_role role;
        uint32_t label_key;
    } categories[] = {[KT_KNOWN_LOOP] = {KT_KUI_ROLE_LOOP, 0},
                      [KT_KNOWN_INPUT] = {KT_KUI_ROLE_INPUT, 0},
                      [KT_KNOWN_EVENT] = {KT_KUI_ROLE_EVENT, 0},
                      [KT_KNOWN_WAKE] = {KT_KUI_ROLE_WAKE, 0},
                      [KT_KNOWN_REQUEST] = {KT_KUI_ROLE_REQUEST, KT_KNOWN_AT},
                      [KT_KNOWN_PLACEMENT] = {KT_KUI_ROLE_PLACEMENT, KT_KNOWN_WHY},
                      [KT_KNOWN_NOTE] = {KT_KUI_ROLE_NOTE, KT_KNOWN_TEXT}};
    if (event->category >= KT_ARRAY_LENGTH(categories) || !categories[event->category].role)
        return;
    event->kui_role = categories[event->category].role;
    event->label = (uint32_t)get_argument(arguments, categories[event->category].label_key, 0);
    event->kui_values[0] = get_argument(arguments, KT_KNOWN_NODE, 0);
    if (event->kui_role == KT_KUI_ROLE_INPUT)
        translate_input(event, arguments);
}

bool kt_kui_add_event(kt_trace_builder *builder, kt_trace_event *event,
                      const kt_kui_arguments *arguments) {
    if (event->flags & KT_TRACE_IS_ASYNC)
        return kt_trace_builder_add_event(builder, event);
    if (event->kind == KT_TRACE_BEGIN || event->kind == KT_TRACE_COMPLETE) {
        event->kui_role = get_slice_role(builder, event, arguments);
        if (event->kui_role && !builder->is_kui_export) {
            builder->has_found_kui_export = true;
            return false;
        }
        if (event->kui_role == KT_KUI_ROLE_FRAME)
            return add_frame(builder, event, arguments);
        translate_slice(event, arguments);
    } else if (event->kind == KT_TRACE_INSTANT && builder->is_kui_export) {
        translate_instant(event, arguments);
        if (event->kui_role) {
            count_text_bytes(builder, event->name);
            count_text_bytes(builder, event->label);
        }
    }
    return kt_trace_builder_add_event(builder, event);
}

bool kt_kui_add_counter(kt_trace_builder *builder, kt_trace_event *event, int64_t value) {
    /* An export returns each counter to 0 at the end of its frame. */
    if (!value)
        return !builder->has_failed;
    event->kind = KT_TRACE_GAUGE;
    event->kui_role = KT_KUI_ROLE_COUNTER;
    event->kui_values[0] = (uint64_t)value;
    return kt_trace_builder_add_event(builder, event);
}

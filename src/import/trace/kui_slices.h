/* Recognizes the slices of a trace that kui or `convert` exported, whose arguments hold the fields
 * of the recording's records. kui_records.h writes those records. */
#ifndef KT_IMPORT_TRACE_KUI_SLICES_H
#define KT_IMPORT_TRACE_KUI_SLICES_H

#include "import/importer.h"
#include "import/trace/builder.h"
#include "import/trace/event.h"
#include "import/trace/known_names.h"

#include <assert.h>

/* What an event stands for. The comments give `kui_values`, then any use of `label`. */
typedef enum kt_kui_role : uint8_t {
    KT_KUI_ROLE_NONE,
    KT_KUI_ROLE_SPAN,          /* Node; id and parent. */
    KT_KUI_ROLE_FRAME,         /* Number; node count and kt_change. Label: the causes. */
    KT_KUI_ROLE_HOLDERS,       /* Label: the holders. */
    KT_KUI_ROLE_PRESENT,       /* Render time; wait time. Directly follows its frame. */
    KT_KUI_ROLE_PRESENT_SLICE, /* Frame number. */
    KT_KUI_ROLE_SLEEP,         /* Wake-up time. */
    KT_KUI_ROLE_LOOP,
    KT_KUI_ROLE_INPUT, /* OS time; count. The duration is its length. */
    KT_KUI_ROLE_EVENT, /* Node. */
    KT_KUI_ROLE_WAKE,
    KT_KUI_ROLE_REQUEST,   /* Label: the source location. */
    KT_KUI_ROLE_PLACEMENT, /* Node. Label: the reason. */
    KT_KUI_ROLE_NOTE,      /* Label: the text. */
    KT_KUI_ROLE_COUNTER    /* Value. */
} kt_kui_role;

/* The arguments of one event, by known name. Set `present_mask` to 0 before use. */
typedef struct kt_kui_arguments {
    uint32_t present_mask;
    uint64_t values[KT_KNOWN_TEXT + 1]; /* Numbers, nanoseconds, or name indexes. */
} kt_kui_arguments;

/* An export is recognized by one of this many first events. */
constexpr uint64_t KT_KUI_PROBE_EVENT_COUNT = 256;

/* Whether the importer must read the next event's arguments and call kt_kui_add_event. */
static inline bool kt_kui_needs_arguments(const kt_trace_builder *builder) {
    return builder->is_kui_export || builder->event_count < KT_KUI_PROBE_EVENT_COUNT;
}

static inline bool kt_kui_is_argument(uint32_t key) {
    return key >= KT_KNOWN_NODE && key <= KT_KNOWN_TEXT;
}

static inline bool kt_kui_is_time_argument(uint32_t key) {
    return key >= KT_KNOWN_CPU_US && key <= KT_KNOWN_OS_US;
}

static inline bool kt_kui_is_text_argument(uint32_t key) {
    return key >= KT_KNOWN_CAUSES && key <= KT_KNOWN_TEXT;
}

/* `key` must satisfy kt_kui_is_argument, and `value` must have the type that `key` implies. */
static inline void kt_kui_arguments_set(kt_kui_arguments *arguments, uint32_t key, uint64_t value) {
    assert(kt_kui_is_argument(key));
    arguments->present_mask |= 1U << key;
    arguments->values[key] = value;
}

/* Sets the argument `key` from a string, which for a number holds its digits. Ignores a malformed
 * number. For a text argument, `text` must not point into the builder's names. */
void kt_kui_arguments_set_text(kt_kui_arguments *arguments, kt_trace_builder *builder, uint32_t key,
                               kt_text text);

/* Sets the session field `key` from `value`, a string or a number literal. Ignores other keys. */
void kt_kui_set_session_field(kt_trace_builder *builder, kt_text key, kt_text value);

/* Like kt_trace_builder_add_event, but translates `event` if the input is an export. If `event`
 * reveals that it is one, sets `has_found_kui_export` and returns false. */
bool kt_kui_add_event(kt_trace_builder *builder, kt_trace_event *event,
                      const kt_kui_arguments *arguments);

/* Adds a sample of a per-frame counter. `event` has its time, track and name. */
bool kt_kui_add_counter(kt_trace_builder *builder, kt_trace_event *event, int64_t value);

/* Parses 16 lowercase hexadecimal digits, as exports write a node, into `value`. */
[[nodiscard]] bool kt_kui_parse_node(kt_text text, uint64_t *value);

#endif

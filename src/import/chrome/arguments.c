#include "import/chrome/arguments.h"

#include "base/number_parse.h"
#include "base/text.h"
#include "import/chrome/microseconds.h"
#include "import/counters.h"
#include "import/trace/known_names.h"

bool kt_chrome_read_argument(kt_json_tokenizer *json, kt_text path, kt_text *value) {
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key);) {
        if (kt_text_equals(key, path))
            return kt_json_read_scalar(json, value);
        kt_text inner_path = kt_match_argument_path(path, key);
        if (inner_path.data && kt_json_peek_type(json) == KT_JSON_OBJECT) {
            path = inner_path;
            kt_json_enter_object(json);
        } else {
            kt_json_skip_value(json);
        }
    }
    return false;
}

void kt_chrome_read_kui_arguments(kt_json_tokenizer *json, kt_trace_builder *builder,
                                  kt_kui_arguments *arguments) {
    kt_json_enter_object(json);
    for (kt_text key_text, text; kt_json_next_member(json, &key_text);) {
        uint32_t key = kt_string_table_find(&builder->names, key_text);
        bool is_boolean = kt_json_peek_type(json) == KT_JSON_BOOLEAN;
        int64_t time_ns;
        if (!kt_kui_is_argument(key))
            kt_json_skip_value(json);
        else if (!kt_json_read_scalar(json, &text))
            continue;
        else if (kt_kui_is_time_argument(key) && kt_parse_microseconds(text, &time_ns) &&
                 time_ns >= 0)
            kt_kui_arguments_set(arguments, key, (uint64_t)time_ns);
        else if (is_boolean && !kt_kui_is_text_argument(key))
            kt_kui_arguments_set(arguments, key, text.data[0] == 't');
        else
            kt_kui_arguments_set_text(arguments, builder, key, text);
    }
}

/* Parses a decimal integer with an optional '-', modulo 2^64. */
static bool parse_count(kt_text text, int64_t *count) {
    bool is_negative = kt_text_starts_with(text, KT_TEXT("-"));
    uint64_t magnitude;
    if (!kt_parse_u64((kt_text){text.data + is_negative, text.size - is_negative}, &magnitude))
        return false;
    *count = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    return true;
}

void kt_chrome_read_counter(kt_json_tokenizer *json, kt_trace_builder *builder,
                            const kt_trace_event *event, uint64_t source) {
    bool is_kui_counter = builder->is_kui_export && event->category == KT_KNOWN_COUNTER;
    bool is_kui_gauge = builder->is_kui_export && event->category == KT_KNOWN_GAUGE;
    kt_json_enter_object(json);
    for (kt_text key, text; kt_json_next_member(json, &key);) {
        kt_trace_event sample = *event;
        int64_t count;
        if (!is_kui_counter && !is_kui_gauge)
            sample.name = kt_trace_builder_get_series_name(
                builder,
                kt_trace_builder_join_names(builder, event->name, event->name ? " " : "", key),
                source);
        bool is_scalar = kt_json_read_scalar(json, &text);
        if (is_scalar && is_kui_counter && parse_count(text, &count))
            kt_kui_add_counter(builder, &sample, count);
        else if (is_scalar && kt_parse_double(text, &sample.value))
            kt_trace_builder_add_event(builder, &sample);
        else
            kt_import_counters_add(&builder->counters, KT_SKIP_ARGUMENTS, KT_ABSENT);
    }
}

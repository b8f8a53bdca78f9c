#include "report/flame/viewer_json.h"

#include "base/text.h"
#include "io/escape.h"
#include "render/truncation.h"
#include "report/tree/name_format.h"

static bool escape_display_character(kt_output *output, int32_t code_point) {
    if (kt_code_point_is_control(code_point)) {
        /* The escape sequence starts with a backslash, which JSON doubles. */
        kt_output_write_char(output, '\\');
        return kt_escape_for_terminal(output, code_point);
    }
    switch (code_point) {
    case '"':
    case '\\':
        kt_output_write_char(output, '\\');
        return false;
    case '<':
        kt_output_write_string(output, "\\u003c");
        return true;
    case '>':
        kt_output_write_string(output, "\\u003e");
        return true;
    case '&':
        kt_output_write_string(output, "\\u0026");
        return true;
    case 0xFFFE:
    case 0xFFFF:
        kt_output_write_code_point(output, 0xFFFD);
        return true;
    default:
        return false;
    }
}

static void add_truncated_text(kt_json parent, const char *key, kt_text text, size_t max_width) {
    kt_text prefix = text.size <= max_width ? text : kt_find_fitting_prefix(text, &max_width);
    kt_output *output = kt_json_begin_value(parent, key);
    kt_output_write_char(output, '"');
    kt_output_write_escaped(output, prefix, escape_display_character);
    kt_output_write_string(output, prefix.size < text.size ? "…\"" : "\"");
}

void kt_json_add_display_text(kt_json parent, const char *key, kt_text text) {
    add_truncated_text(parent, key, text, KT_MAX_REPEATED_NAME_WIDTH);
}

void kt_json_add_display_origin(kt_json parent, const char *key, kt_text origin) {
    add_truncated_text(parent, key, origin, KT_MAX_NAME_WIDTH);
}

void kt_json_flush_display_text(kt_json parent, const char *key, kt_output *text_buffer) {
    kt_json_add_display_text(parent, key, kt_output_get_text(text_buffer));
    kt_output_propagate_error(parent.output, text_buffer);
    kt_output_clear(text_buffer);
}

void kt_json_add_weight_unit(kt_json parent, const char *key, const kt_weight_unit *unit) {
    static const char *const kind_names[] = {
        [KT_WEIGHT_COUNT] = "count", [KT_WEIGHT_TIME] = "time", [KT_WEIGHT_BYTES] = "bytes"};
    kt_json object = kt_json_add_object(parent, key);
    kt_json_add_string(object, "kind", kind_names[unit->kind]);
    kt_json_add_double(object, "nsPerWeight", unit->ns_per_weight);
    kt_json_add_display_text(object, "name", kt_text_of(unit->name));
}

#include "export/json_labels.h"

#include "base/c_locale.h"

/* The largest integer up to which JavaScript's numbers are exact. */
static constexpr uint64_t MAX_EXACT_INTEGER = 1ULL << 53;

void kt_json_labels_init(kt_json_labels *labels, const kt_track_layout *layout) {
    *labels = (kt_json_labels){.layout = layout};
    for (size_t i = 0; i < KT_ARGUMENT_KEY_COUNT; i++) {
        kt_json_key *key = &labels->keys[i];
        key->type = kt_argument_table[i].type;
        key->size =
            kt_snprintf(key->text, KT_JSON_KEY_BUFFER_SIZE, ",\"%s\":", kt_argument_table[i].name);
    }
}

void kt_json_labels_free(kt_json_labels *labels) {
    kt_string_table_free(&labels->strings);
}

/* Formats `value` / `divisor`, which is 1 or 1000: as a string if a number would lose digits. */
KT_INLINE char *format_number(char *cursor, uint64_t value, uint32_t divisor) {
    if (KT_LIKELY(value <= MAX_EXACT_INTEGER))
        return kt_format_json_us(cursor, value, divisor);
    cursor = kt_format_json_us(KT_FORMAT_LITERAL(cursor, "\""), value, divisor);
    return KT_FORMAT_LITERAL(cursor, "\"");
}

void kt_json_labels_write_arguments(kt_json_labels *labels, kt_output *output,
                                    const kt_slice *slice, bool is_object_empty) {
    static_assert(KT_MAX_SLICE_ARGUMENTS * (KT_JSON_KEY_BUFFER_SIZE + KT_INTEGER_BUFFER_SIZE) <=
                  KT_OUTPUT_RESERVE_SIZE);
    uint32_t ticks_per_us = labels->layout->ticks_per_us;
    size_t skipped_size = is_object_empty;
    char *cursor = kt_output_reserve(output);
    const kt_argument *end = slice->arguments + slice->argument_count;
    for (const kt_argument *argument = slice->arguments; argument < end;
         argument++, skipped_size = 0) {
        const kt_json_key *key = &labels->keys[argument->key];
        uint64_t value = argument->value;
        kt_argument_type type = key->type;
        memcpy(cursor, key->text + skipped_size, KT_JSON_KEY_BUFFER_SIZE);
        cursor += key->size - skipped_size;
        /* Not a switch, whose indirect jump is mispredicted more often. */
        if (type == KT_ARGUMENT_INTEGER || type == KT_ARGUMENT_TICKS) {
            cursor = ticks_per_us == 1 || type == KT_ARGUMENT_INTEGER
                         ? format_number(cursor, value, 1)
                         : format_number(cursor, value, ticks_per_us);
        } else if (type == KT_ARGUMENT_HEX) {
            cursor = kt_format_hex64(KT_FORMAT_LITERAL(cursor, "\""), value);
            cursor = KT_FORMAT_LITERAL(cursor, "\"");
        } else if (type == KT_ARGUMENT_BOOLEAN) {
            cursor = value ? KT_FORMAT_LITERAL(cursor, "true") : KT_FORMAT_LITERAL(cursor, "false");
        } else {
            output->cursor = cursor;
            if (type == KT_ARGUMENT_LABEL)
                kt_json_labels_write(labels, output, value);
            else
                kt_output_write_json_string(output, slice->text);
            cursor = kt_output_reserve(output);
        }
    }
    output->cursor = cursor;
}

/* The labels and arguments of a layout as JSON, for the three JSON formats. */
#ifndef KT_EXPORT_JSON_LABELS_H
#define KT_EXPORT_JSON_LABELS_H

#include "io/escape.h"
#include "io/json_writer.h"
#include "layout/layout_types.h"
#include "layout/slice.h"

static constexpr size_t KT_JSON_KEY_BUFFER_SIZE = 16;

typedef struct kt_json_key {
    char text[KT_JSON_KEY_BUFFER_SIZE + 1]; /* ,"name": */
    kt_argument_type type;
    size_t size;
} kt_json_key;

/* Caches the JSON form of each label and argument name. */
typedef struct kt_json_labels {
    const kt_track_layout *layout;
    kt_string_table strings; /* By label, quoted and escaped. */
    kt_json_key keys[KT_ARGUMENT_KEY_COUNT];
} kt_json_labels;

/* `layout` must outlive `labels`, and may still be empty. */
void kt_json_labels_init(kt_json_labels *labels, const kt_track_layout *layout);
void kt_json_labels_free(kt_json_labels *labels);

/* Writes `label` as a JSON string. An allocation failure is stored in `output`. */
KT_INLINE void kt_json_labels_write(kt_json_labels *labels, kt_output *output, size_t label) {
    if (KT_LIKELY(label < labels->strings.count) ||
        kt_output_check_allocation(output,
                                   kt_string_table_escape(&labels->strings, &labels->layout->labels,
                                                          kt_output_write_json_string)))
        kt_output_write_table_string(output, &labels->strings, label);
}

/* Writes the arguments of `slice` as object members. Each follows a comma, except the first if
 * `is_object_empty`. */
void kt_json_labels_write_arguments(kt_json_labels *labels, kt_output *output,
                                    const kt_slice *slice, bool is_object_empty);

/* Formats `ticks` exactly as a JSON number of microseconds, without trailing zeros. */
KT_INLINE char *kt_format_json_us(char *destination, uint64_t ticks, uint32_t ticks_per_us) {
    char *end = kt_format_ticks_as_us(destination, ticks, ticks_per_us);
    return ticks_per_us == 1 ? end : kt_trim_fraction(end);
}

#endif

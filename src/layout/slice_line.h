/* A compressed sequence of slices that are in time order and do not overlap.
 *
 * Slices are stored as varint deltas, about 10 bytes each, in blocks of 16. A lookup is a binary
 * search of the block headers followed by decoding one block. */
#ifndef KT_LAYOUT_SLICE_LINE_H
#define KT_LAYOUT_SLICE_LINE_H

#include "base/vector.h"

static constexpr size_t KT_SLICES_PER_BLOCK = 16;

/* A slice, an instant, or the interval for which a series has one value. */
typedef struct kt_indexed_slice {
    uint64_t start_ticks, end_ticks;
    uint32_t class_index;
    uint32_t id; /* A span's id, a frame's index, or an instant's annotation index or KT_NONE. */
    uint64_t self_ticks;
    uint64_t cpu_ticks; /* May be KT_ABSENT. */
    double value;       /* Replaces the three fields above in the line of a series. */
} kt_indexed_slice;

typedef struct kt_value_summary {
    double max, sum;
} kt_value_summary;

typedef struct kt_slice_block {
    uint64_t start_ticks; /* Of its first slice. */
    uint64_t byte_offset;
    uint64_t class_mask; /* Bit `class_index` % 64 of each slice. */
    union {
        uint64_t preceding_ticks; /* The total duration of all earlier slices. */
        kt_value_summary values;  /* For a series: of this block. */
    };
} kt_slice_block;

/* One depth of a row, the instants of a row, or a series. Zero-initialized, it is empty. */
typedef struct kt_slice_line {
    uint32_t row_index; /* Series are numbered after the layout's rows. */
    uint32_t name_label;
    uint32_t level; /* 0 for instants and series, else the depth + 1. */
    bool is_series;
    double min_value, max_value; /* Of a series. */
    size_t count;
    uint64_t end_ticks, total_ticks; /* The last slice's end, and the sum of all durations. */
    uint32_t last_id;
    KT_VECTOR(kt_slice_block) blocks;
    kt_byte_vector bytes;
} kt_slice_line;

/* The part of a line that precedes a time. */
typedef struct kt_line_prefix {
    size_t started_count, ended_count;
    uint64_t covered_ticks; /* The time that its slices cover. Undefined for a series. */
} kt_line_prefix;

/* Appends `slice`, which must not start before `line->end_ticks`. Returns false if memory is
 * exhausted. */
[[nodiscard]] bool kt_slice_line_append(kt_slice_line *line, const kt_indexed_slice *slice);

/* Decodes the block `block_index` into `slices`, and returns their count. */
size_t kt_slice_line_decode_block(const kt_slice_line *line, size_t block_index,
                                  kt_indexed_slice slices[static KT_SLICES_PER_BLOCK]);

/* Returns the slice at `position`, which must be less than `line->count`. */
kt_indexed_slice kt_slice_line_get(const kt_slice_line *line, size_t position);

/* Returns the part of `line` that is strictly before `time_ticks`. */
kt_line_prefix kt_slice_line_get_prefix(const kt_slice_line *line, uint64_t time_ticks);

/* Summarizes the values of a series at the positions [`first`, `end`), a non-empty range. */
kt_value_summary kt_slice_line_summarize_values(const kt_slice_line *line, size_t first,
                                                size_t end);

void kt_slice_line_free(kt_slice_line *line);

#endif

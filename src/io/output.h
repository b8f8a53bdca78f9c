/* The buffered writer for all output, to memory or to a file sink.
 *
 * It stores its first error and discards all later writes, so callers check once, at the end. A
 * kt_output points into itself and must not be moved or copied.
 */
#ifndef KT_IO_OUTPUT_H
#define KT_IO_OUTPUT_H

#include "base/number_format.h"
#include "io/file_sink.h"

#include <stdarg.h>

/* The number of bytes that kt_output_reserve makes available. */
static constexpr size_t KT_OUTPUT_RESERVE_SIZE = 512;

typedef struct kt_output {
    char *start, *cursor, *end;
    kt_file_sink *sink;    /* Null when writing to memory. */
    uint64_t flushed_size; /* Bytes passed to `sink`. */
    bool has_failed;       /* Read-only; set by kt_output_set_error. */
    kt_error error;        /* Valid if `has_failed`. */
    char inline_buffer[2 * KT_OUTPUT_RESERVE_SIZE];
} kt_output;

/* Initializes `output` to write to memory. */
void kt_output_init(kt_output *output);

/* Initializes `output` to write to `sink`, and transfers ownership of `sink` to it. If `sink` is
 * null, because opening it failed, returns false and initializes `output` as kt_output_init does.
 */
[[nodiscard]] bool kt_output_attach(kt_output *output, kt_file_sink *sink);

/* Releases `output`, which may also be zero-initialized, and reinitializes it to write to memory.
 * An unfinished file is discarded. */
void kt_output_free(kt_output *output);

/* Stores `cause` as the error of `output`, unless it has one already. */
void kt_output_set_error(kt_output *output, const kt_error *cause);

/* Returns `is_allocated`. If that is false, stores an out-of-memory error in `output`. */
bool kt_output_check_allocation(kt_output *output, bool is_allocated);

/* Stores the error of `source`, if it has one, in `output`. */
void kt_output_propagate_error(kt_output *output, const kt_output *source);

/* Returns false and sets `error` if `output` has an error. */
[[nodiscard]] bool kt_output_check(const kt_output *output, kt_error *error);

/* Passes all buffered bytes to the operating system, then returns as kt_output_check does. */
[[nodiscard]] bool kt_output_flush(kt_output *output, kt_error *error);

/* Flushes and finishes the sink, after which a regular file exists under its final name. Returns
 * as kt_output_check does. */
[[nodiscard]] bool kt_output_finish(kt_output *output, kt_error *error);

void kt_output_reserve_slow_path(kt_output *output);

/* Returns a destination for up to KT_OUTPUT_RESERVE_SIZE bytes. The caller then sets
 * `output->cursor` to the end of what it wrote. */
KT_INLINE char *kt_output_reserve(kt_output *output) {
    if (KT_UNLIKELY((size_t)(output->end - output->cursor) < KT_OUTPUT_RESERVE_SIZE))
        kt_output_reserve_slow_path(output);
    return output->cursor;
}

/* Writes `size` bytes unchanged. Untrusted text needs a function of io/escape.h instead. */
void kt_output_write_bytes(kt_output *output, const void *bytes, size_t size);

static inline void kt_output_write_text(kt_output *output, kt_text text) {
    kt_output_write_bytes(output, text.data, text.size);
}

/* Inline, so that a string literal becomes a copy of constant size. */
KT_INLINE void kt_output_write_string(kt_output *output, const char *string) {
    size_t size = strlen(string);
    if (size <= KT_OUTPUT_RESERVE_SIZE)
        output->cursor = (char *)memcpy(kt_output_reserve(output), string, size) + size;
    else
        kt_output_write_bytes(output, string, size);
}

KT_INLINE void kt_output_write_char(kt_output *output, char character) {
    char *destination = kt_output_reserve(output);
    *destination = character;
    output->cursor = destination + 1;
}

/* Writes `character` `count` times. */
void kt_output_write_repeated(kt_output *output, char character, size_t count);

/* Each of these writes what the kt_format function with the same suffix formats. */

KT_INLINE void kt_output_write_u64(kt_output *output, uint64_t value) {
    output->cursor = kt_format_u64(kt_output_reserve(output), value);
}

KT_INLINE void kt_output_write_i64(kt_output *output, int64_t value) {
    output->cursor = kt_format_i64(kt_output_reserve(output), value);
}

KT_INLINE void kt_output_write_thousandths(kt_output *output, uint64_t value) {
    output->cursor = kt_format_thousandths(kt_output_reserve(output), value);
}

KT_INLINE void kt_output_write_ticks_as_us(kt_output *output, uint64_t ticks,
                                           uint32_t ticks_per_us) {
    output->cursor = kt_format_ticks_as_us(kt_output_reserve(output), ticks, ticks_per_us);
}

KT_INLINE void kt_output_write_ticks_as_ms(kt_output *output, uint64_t ticks,
                                           uint32_t ticks_per_us) {
    output->cursor = kt_format_ticks_as_ms(kt_output_reserve(output), ticks, ticks_per_us);
}

KT_INLINE void kt_output_write_hex64(kt_output *output, uint64_t value) {
    output->cursor = kt_format_hex64(kt_output_reserve(output), value);
}

static inline void kt_output_write_double(kt_output *output, double value) {
    output->cursor = kt_format_double(kt_output_reserve(output), value);
}

/* Also writes `suffix`, which is usually a unit, after the number. */
static inline void kt_output_write_fixed(kt_output *output, double value, int decimal_count,
                                         const char *suffix) {
    output->cursor = kt_format_fixed(kt_output_reserve(output), value, decimal_count);
    kt_output_write_string(output, suffix);
}

/* printf and vprintf in the C locale. */
KT_PRINTF(2, 3) void kt_output_printf(kt_output *output, const char *format, ...);
KT_PRINTF(2, 0) void kt_output_vprintf(kt_output *output, const char *format, va_list arguments);

/* Returns the number of bytes written so far, before any compression. */
static inline uint64_t kt_output_get_size(const kt_output *output) {
    return output->flushed_size + (uint64_t)(output->cursor - output->start);
}

/* The functions below are for an output to memory. */

/* Returns the contents, which are valid until the next write. */
static inline kt_text kt_output_get_text(const kt_output *output) {
    return (kt_text){output->start, (size_t)(output->cursor - output->start)};
}

/* Returns the contents as a NUL-terminated string, which is valid until the next write. */
static inline const char *kt_output_get_string(kt_output *output) {
    *kt_output_reserve(output) = '\0';
    return output->start;
}

/* Discards the contents, but not a stored error. */
static inline void kt_output_clear(kt_output *output) {
    output->cursor = output->start;
}

#endif

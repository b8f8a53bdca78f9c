/* The internals of kt_writer, for code that encodes records to an existing kt_output. */
#ifndef KT_FORMAT_WRITER_H
#define KT_FORMAT_WRITER_H

#include "base/string_table.h"
#include "base/varint.h"
#include "io/output.h"
#include "kuitrace/record.h"

struct kt_writer {
    kt_output *output;
    uint64_t clock_ticks;  /* The time of the last timed record. */
    kt_string_table names; /* Of kt_writer_name; a name's id is its index + 1. */
    kt_output file;        /* What `output` points to after kt_writer_open; otherwise unused. */
    kt_thread_pool *thread_pool; /* For `file`. */
};

/* Initializes `writer` and writes the file header to `output`, which the caller owns and finishes.
 * Errors are stored in `output`. */
void kt_writer_init(kt_writer *writer, kt_output *output);

/* Releases a writer that kt_writer_init initialized. */
void kt_writer_destroy(kt_writer *writer);

/* Returns the encoded time delta for a record at `time_ticks`, and advances the writer's clock. */
KT_INLINE uint64_t kt_writer_advance_clock(kt_writer *writer, uint64_t time_ticks) {
    time_ticks = kt_min(time_ticks, INT64_MAX);
    int64_t delta = (int64_t)time_ticks - (int64_t)writer->clock_ticks;
    writer->clock_ticks = time_ticks;
    return kt_encode_zigzag(delta);
}

/* Writes a span record that starts at `start_ticks`. Inline for the recorder and the importers. The
 * body has fewer than 128 bytes, so it is encoded in the output buffer after a one-byte length. */
KT_INLINE void kt_writer_put_span(kt_writer *writer, uint64_t start_ticks,
                                  const kt_span_record *span) {
    /* Copied, because the stores through `char *` could otherwise alias every field. */
    kt_span_record fields = *span;
    uint64_t time_delta = kt_writer_advance_clock(writer, start_ticks);
    kt_output *output = writer->output;
    char *header = kt_output_reserve(output);
    char *end = kt_encode_varint(header + 2, time_delta);
    end = kt_encode_varint(end, fields.track);
    end = kt_encode_varint(end, fields.id);
    end = kt_encode_varint(end, fields.parent);
    end = kt_encode_varint(end, fields.name);
    end = kt_encode_varint(end, fields.origin);
    end = kt_encode_varint(end, fields.duration_us);
    end = kt_encode_varint(end, fields.cpu_us + 1); /* KT_ABSENT becomes 0. */
    end = kt_encode_varint(end, fields.node);
    *end++ = (char)fields.cut;
    header[0] = KT_SPAN;
    header[1] = (char)(end - header - 2);
    output->cursor = end;
}

#endif

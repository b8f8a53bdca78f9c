/* Reads a text file by lines, which end in LF, CR LF or CR.
 *
 * The file is divided into chunks. A chunk consists of the lines that start within one range of
 * KT_LINE_CHUNK_BYTES, so any thread can load any chunk. kt_line_reader visits them in order.
 */
#ifndef KT_IMPORT_PROFILE_LINE_READER_H
#define KT_IMPORT_PROFILE_LINE_READER_H

#include "base/config.h"
#include "io/input_file.h"

static constexpr size_t KT_LINE_CHUNK_BYTES = 2 * (size_t)KT_BLOCK_BYTES;

typedef enum kt_line_status { KT_LINE_OK, KT_LINE_TOO_LONG, KT_LINE_HAS_NUL } kt_line_status;

/* A zeroed value is an empty chunk. */
typedef struct kt_line_chunk {
    kt_byte_vector bytes;
    size_t offset;         /* Of the next line in `bytes`. */
    size_t owned_size;     /* Lines that start at or after this offset belong to the next chunk. */
    uint32_t line_number;  /* Of the line last read, from 1 in each chunk. */
    kt_line_status status; /* Of that line. */
} kt_line_chunk;

/* Returns the number of chunks in `file`. */
size_t kt_count_line_chunks(const kt_input_file *file);

/* Replaces the contents of `chunk` with chunk `index` of `file`. Fails on a read error. */
[[nodiscard]] bool kt_line_chunk_load(kt_line_chunk *chunk, const kt_input_file *file, size_t index,
                                      kt_error *error);

/* Sets `line` to the next line, without its terminator or a byte order mark. Returns false at the
 * end of the chunk, and for a line that sets `status`. */
bool kt_line_chunk_read_line(kt_line_chunk *chunk, kt_text *line);

/* Fails if `chunk->status` is set. `preceding_line_count` is that of the earlier chunks. */
[[nodiscard]] bool kt_line_chunk_check(const kt_line_chunk *chunk, const kt_input_file *file,
                                       uint64_t preceding_line_count, kt_error *error);

void kt_line_chunk_free(kt_line_chunk *chunk);

/* Processes the line numbered `line_number`, from 1. Returns false and sets `error` to stop. */
typedef bool (*kt_line_visitor)(void *context, kt_text line, uint64_t line_number, kt_error *error);

/* Returns whether `line`, as a visitor received it, ends the file without a line break. */
static inline bool kt_is_line_unterminated(kt_text line) {
    return !line.data[line.size];
}

/* Calls `visit_line` for each line of `file`, and appends the line number to its KT_ERR_LIMIT
 * messages. `progress` may be null. Returns false and sets `error` on failure. */
[[nodiscard]] bool kt_visit_lines(const kt_input_file *file, const kt_progress *progress,
                                  kt_line_visitor visit_line, void *context, kt_error *error);

/* Appends " (at line <line_number>)" to `error` if it is KT_ERR_LIMIT. Returns false. */
bool kt_add_limit_line_number(kt_error *error, uint64_t line_number);

/* For format detection: moves the first line of `prefix` to `line`, as kt_line_chunk_read_line
 * would. Returns false if `prefix` is empty. */
bool kt_read_prefix_line(kt_text *prefix, kt_text *line);

#endif

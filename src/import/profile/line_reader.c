#include "import/profile/line_reader.h"

#include "base/arithmetic.h"
#include "base/c_locale.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/text_scan.h"
#include "kuitrace/limits.h"

#include <inttypes.h>

/* The bytes read past a chunk's range to complete its last line. Doubled until that succeeds. */
static constexpr size_t MIN_LOOKAHEAD_SIZE = KT_BLOCK_BYTES / 16;

size_t kt_count_line_chunks(const kt_input_file *file) {
    return (file->size + KT_LINE_CHUNK_BYTES - 1) / KT_LINE_CHUNK_BYTES;
}

/* A NUL byte also stops the search, including the zero padding after the bytes. */
static kt_text consume_line(kt_line_chunk *chunk) {
    const char *start = (const char *)chunk->bytes.items + chunk->offset;
    size_t size = strcspn(start, "\r\n");
    chunk->offset += size + 1 + (start[size] == '\r' && start[size + 1] == '\n');
    return (kt_text){start, size};
}

static bool is_last_line_complete(const kt_line_chunk *chunk) {
    size_t offset = chunk->owned_size - 1;
    return offset + strcspn((const char *)chunk->bytes.items + offset, "\r\n") < chunk->bytes.count;
}

/* Starts one byte before the range, and skips the line that contains that byte. */
bool kt_line_chunk_load(kt_line_chunk *chunk, const kt_input_file *file, size_t index,
                        kt_error *error) {
    size_t overlap_size = index > 0;
    uint64_t file_offset = (uint64_t)index * KT_LINE_CHUNK_BYTES - overlap_size;
    uint64_t remaining_size = file->size - file_offset;
    *chunk =
        (kt_line_chunk){.bytes = chunk->bytes,
                        .owned_size = kt_min(overlap_size + KT_LINE_CHUNK_BYTES, remaining_size)};
    for (size_t lookahead_size = MIN_LOOKAHEAD_SIZE;; lookahead_size *= 2) {
        size_t size = kt_min(chunk->owned_size + lookahead_size, remaining_size);
        if (!kt_input_file_read(file, file_offset, size, &chunk->bytes, error))
            return false;
        if (overlap_size && !chunk->offset)
            consume_line(chunk);
        if (chunk->offset >= chunk->owned_size || size == remaining_size ||
            lookahead_size >= KT_MAX_FOLDED_LINE_BYTES || is_last_line_complete(chunk))
            return true;
    }
}

/* Any line may start with one, because files get concatenated. */
static kt_text remove_byte_order_mark(kt_text line) {
    kt_text_consume_prefix(&line, KT_TEXT("\xEF\xBB\xBF"));
    return line;
}

bool kt_line_chunk_read_line(kt_line_chunk *chunk, kt_text *line) {
    if (chunk->offset >= chunk->owned_size)
        return false;
    kt_text text = consume_line(chunk);
    chunk->line_number++;
    if (text.size > KT_MAX_FOLDED_LINE_BYTES)
        chunk->status = KT_LINE_TOO_LONG;
    else if (!text.data[text.size] && chunk->offset <= chunk->bytes.count)
        chunk->status = KT_LINE_HAS_NUL;
    *line = remove_byte_order_mark(text);
    return chunk->status == KT_LINE_OK;
}

bool kt_line_chunk_check(const kt_line_chunk *chunk, const kt_input_file *file,
                         uint64_t preceding_line_count, kt_error *error) {
    uint64_t line_number = preceding_line_count + chunk->line_number;
    if (chunk->status == KT_LINE_TOO_LONG)
        return kt_fail(error, KT_ERR_LIMIT,
                       "%s: line %" PRIu64 ": exceeds the limit of %u bytes in a line", file->name,
                       line_number, KT_MAX_FOLDED_LINE_BYTES);
    if (chunk->status == KT_LINE_HAS_NUL)
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: line %" PRIu64 ": contains a NUL byte, as binary data and UTF-16 do; "
                       "expected UTF-8 text",
                       file->name, line_number);
    return true;
}

void kt_line_chunk_free(kt_line_chunk *chunk) {
    KT_VECTOR_FREE(chunk->bytes);
}

bool kt_add_limit_line_number(kt_error *error, uint64_t line_number) {
    if (!error || error->status != KT_ERR_LIMIT)
        return false;
    size_t size = strlen(error->message);
    kt_snprintf(error->message + size, sizeof error->message - size, " (at line %" PRIu64 ")",
                line_number);
    return false;
}

static bool visit_chunks(const kt_input_file *file, const kt_progress *progress,
                         kt_line_chunk *chunk, kt_line_visitor visit_line, void *context,
                         kt_error *error) {
    uint64_t line_count = 0;
    for (size_t i = 0, chunk_count = kt_count_line_chunks(file); i < chunk_count; i++) {
        kt_progress_report(progress, "reading", i, chunk_count);
        if (!kt_line_chunk_load(chunk, file, i, error))
            return false;
        for (kt_text line; kt_line_chunk_read_line(chunk, &line);)
            if (!visit_line(context, line, line_count + chunk->line_number, error))
                return kt_add_limit_line_number(error, line_count + chunk->line_number);
        if (!kt_line_chunk_check(chunk, file, line_count, error))
            return false;
        line_count += chunk->line_number;
    }
    return true;
}

bool kt_visit_lines(const kt_input_file *file, const kt_progress *progress,
                    kt_line_visitor visit_line, void *context, kt_error *error) {
    kt_line_chunk chunk = {};
    bool is_complete = visit_chunks(file, progress, &chunk, visit_line, context, error);
    kt_line_chunk_free(&chunk);
    return is_complete;
}

bool kt_read_prefix_line(kt_text *prefix, kt_text *line) {
    if (!prefix->size)
        return false;
    size_t size = 0;
    while (size < prefix->size && prefix->data[size] != '\n' && prefix->data[size] != '\r')
        size++;
    *line = remove_byte_order_mark((kt_text){prefix->data, size});
    *prefix = kt_text_remove_prefix(*prefix, size);
    kt_text_consume_prefix(prefix, KT_TEXT("\r"));
    kt_text_consume_prefix(prefix, KT_TEXT("\n"));
    return true;
}

#include "io/output.h"

#include "base/arithmetic.h"
#include "base/c_locale.h"
#include "base/memory.h"

#include <stdlib.h>

static void set_buffer(kt_output *output, char *buffer, size_t capacity, size_t used_size) {
    output->start = buffer;
    output->cursor = buffer + used_size;
    output->end = buffer + capacity;
}

void kt_output_init(kt_output *output) {
    set_buffer(output, output->inline_buffer, sizeof output->inline_buffer, 0);
    output->sink = nullptr;
    output->flushed_size = 0;
    output->has_failed = false;
}

bool kt_output_attach(kt_output *output, kt_file_sink *sink) {
    kt_output_init(output);
    if (!sink)
        return false;
    output->sink = sink;
    set_buffer(output, kt_file_sink_get_buffer(sink), KT_FILE_SINK_BUFFER_SIZE, 0);
    return true;
}

void kt_output_free(kt_output *output) {
    if (output->sink)
        kt_file_sink_free(output->sink);
    else if (output->start != output->inline_buffer)
        free(output->start);
    kt_output_init(output);
}

void kt_output_set_error(kt_output *output, const kt_error *cause) {
    if (!output->has_failed)
        output->error = *cause;
    output->has_failed = true;
}

bool kt_output_check_allocation(kt_output *output, bool is_allocated) {
    kt_error error;
    if (!kt_check_allocation(is_allocated, &error))
        kt_output_set_error(output, &error);
    return is_allocated;
}

void kt_output_propagate_error(kt_output *output, const kt_output *source) {
    if (source->has_failed)
        kt_output_set_error(output, &source->error);
}

bool kt_output_check(const kt_output *output, kt_error *error) {
    if (output->has_failed)
        return kt_fail_with(error, &output->error);
    return true;
}

/* Passes the buffered bytes to the sink, or discards them after an error. */
static void submit_buffer(kt_output *output, bool is_flush) {
    size_t used_size = (size_t)(output->cursor - output->start);
    output->flushed_size += used_size;
    kt_error error;
    if (!output->has_failed && !kt_file_sink_write(output->sink, used_size, is_flush, &error))
        kt_output_set_error(output, &error);
    set_buffer(output, kt_file_sink_get_buffer(output->sink), KT_FILE_SINK_BUFFER_SIZE, 0);
}

/* Doubles the memory buffer. After an error, discards the contents instead. */
static void grow_buffer(kt_output *output) {
    size_t used_size = (size_t)(output->cursor - output->start);
    size_t capacity = 2 * (size_t)(output->end - output->start);
    bool is_inline = output->start == output->inline_buffer;
    char *buffer =
        output->has_failed ? nullptr : realloc(is_inline ? nullptr : output->start, capacity);
    if (!buffer) {
        kt_output_check_allocation(output, false);
        kt_output_clear(output);
        return;
    }
    if (is_inline)
        memcpy(buffer, output->inline_buffer, used_size);
    set_buffer(output, buffer, capacity, used_size);
}

void kt_output_reserve_slow_path(kt_output *output) {
    if (output->sink)
        submit_buffer(output, false);
    else
        grow_buffer(output);
}

bool kt_output_flush(kt_output *output, kt_error *error) {
    if (output->sink)
        submit_buffer(output, true);
    return kt_output_check(output, error);
}

bool kt_output_finish(kt_output *output, kt_error *error) {
    if (!kt_output_flush(output, error))
        return false;
    kt_error cause;
    if (output->sink && !kt_file_sink_finish(output->sink, &cause))
        kt_output_set_error(output, &cause);
    return kt_output_check(output, error);
}

void kt_output_write_bytes(kt_output *output, const void *bytes, size_t size) {
    for (const char *source = bytes; size;) {
        char *destination = kt_output_reserve(output);
        size_t chunk_size = kt_min(size, (size_t)(output->end - destination));
        memcpy(destination, source, chunk_size);
        output->cursor = destination + chunk_size;
        source += chunk_size;
        size -= chunk_size;
    }
}

void kt_output_write_repeated(kt_output *output, char character, size_t count) {
    while (count) {
        char *destination = kt_output_reserve(output);
        size_t chunk_size = kt_min(count, KT_OUTPUT_RESERVE_SIZE);
        memset(destination, character, chunk_size);
        output->cursor = destination + chunk_size;
        count -= chunk_size;
    }
}

void kt_output_vprintf(kt_output *output, const char *format, va_list arguments) {
    va_list retry_arguments;
    va_copy(retry_arguments, arguments);
    size_t size =
        kt_vsnprintf(kt_output_reserve(output), KT_OUTPUT_RESERVE_SIZE, format, arguments);
    if (size < KT_OUTPUT_RESERVE_SIZE) {
        output->cursor += size;
    } else {
        char *text = malloc(size + 1);
        if (kt_output_check_allocation(output, text))
            kt_output_write_bytes(output, text,
                                  kt_vsnprintf(text, size + 1, format, retry_arguments));
        free(text);
    }
    va_end(retry_arguments);
}

void kt_output_printf(kt_output *output, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    kt_output_vprintf(output, format, arguments);
    va_end(arguments);
}

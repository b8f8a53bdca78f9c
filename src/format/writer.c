#include "format/writer.h"

#include "base/memory.h"
#include "format/file_header.h"
#include "format/record_decoder.h"
#include "io/file.h"
#include "io/file_sink.h"

/* Encodes an optional field. KT_ABSENT wraps around to 0. */
static uint64_t encode_optional(uint64_t value) {
    return value + 1;
}

static void write_varint(kt_output *output, uint64_t value) {
    output->cursor = kt_encode_varint(kt_output_reserve(output), value);
}

/* Writes a record whose body is `field_count` varints, followed by `trailer_size` bytes that the
 * caller writes. */
static void write_record(kt_output *output, kt_kind kind, size_t trailer_size,
                         const uint64_t *fields, size_t field_count) {
    size_t body_size = trailer_size;
    for (size_t i = 0; i < field_count; i++)
        body_size += kt_get_varint_size(fields[i]);
    char *destination = kt_output_reserve(output);
    *destination++ = (char)kind;
    destination = kt_encode_varint(destination, body_size);
    for (size_t i = 0; i < field_count; i++)
        destination = kt_encode_varint(destination, fields[i]);
    output->cursor = destination;
}

/* Calls write_record with the variadic arguments as its fields. */
#define WRITE_RECORD(output, kind, trailer_size, ...)                                              \
    write_record(output, kind, trailer_size, (const uint64_t[]){__VA_ARGS__},                      \
                 KT_ARRAY_LENGTH(((const uint64_t[]){__VA_ARGS__})))

static void write_session(kt_output *output, const kt_session *session) {
    const kt_text texts[] = {session->kui, session->app, session->platform};
    const float floats[] = {session->refresh_hz, session->budget_ms, session->scale};
    size_t body_size = sizeof floats + kt_get_varint_size(session->wall_ms);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(texts); i++)
        body_size += kt_get_varint_size(texts[i].size) + texts[i].size;
    write_record(output, KT_SESSION, body_size, nullptr, 0);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(texts); i++) {
        write_varint(output, texts[i].size);
        kt_output_write_text(output, texts[i]);
    }
    kt_output_write_bytes(output, floats, sizeof floats);
    write_varint(output, session->wall_ms);
}

static void write_frame_begin(kt_output *output, uint64_t time_delta, const kt_record *record) {
    size_t causes_size = 0;
    for (size_t i = 0; i < record->begin.cause_count; i++)
        causes_size += kt_get_varint_size(record->begin.causes[i]);
    WRITE_RECORD(output, KT_FRAME_BEGIN, causes_size, time_delta, record->begin.frame,
                 record->begin.cause_count);
    for (size_t i = 0; i < record->begin.cause_count; i++)
        write_varint(output, record->begin.causes[i]);
}

/* Writes any valid record but a span. `time_delta` is ignored for the kinds without a time. */
static void write_other_record(kt_output *output, uint64_t time_delta, const kt_record *record) {
    kt_kind kind = record->kind;
    switch (kind) {
    case KT_SESSION:
        write_session(output, &record->session);
        break;
    case KT_NAME:
        WRITE_RECORD(output, kind, record->name.text.size, record->name.id, record->name.text.size);
        kt_output_write_text(output, record->name.text);
        break;
    case KT_TRACK:
        WRITE_RECORD(output, kind, 0, record->track.id, record->track.name);
        break;
    case KT_FRAME_BEGIN:
        write_frame_begin(output, time_delta, record);
        break;
    case KT_HOLDER:
        WRITE_RECORD(output, kind, 0, record->holder.frame, record->holder.what, record->holder.who,
                     record->holder.node);
        break;
    case KT_FRAME_END:
        WRITE_RECORD(output, kind, 0, time_delta, record->end.frame, record->end.change,
                     record->end.nodes);
        break;
    case KT_PRESENT:
        WRITE_RECORD(output, kind, 0, time_delta, record->present.frame, record->present.render_us,
                     record->present.wait_us);
        break;
    case KT_INPUT:
        WRITE_RECORD(output, kind, 0, time_delta, record->input.kind,
                     encode_optional(record->input.os_us), record->input.count,
                     record->input.length_us);
        break;
    case KT_EVENT:
        WRITE_RECORD(output, kind, 0, time_delta, record->event.kind, record->event.node);
        break;
    case KT_WAKE:
        WRITE_RECORD(output, kind, 0, time_delta, record->wake.name);
        break;
    case KT_REQUEST:
        WRITE_RECORD(output, kind, 0, time_delta, record->request.why, record->request.at);
        break;
    case KT_LOOP:
        WRITE_RECORD(output, kind, 0, time_delta, record->loop.kind,
                     record->loop.kind == KT_LOOP_SLEEP ? encode_optional(record->loop.until_us)
                                                        : record->loop.name);
        break;
    case KT_COUNTER:
        WRITE_RECORD(output, kind, 0, time_delta, record->counter.frame, record->counter.name,
                     kt_encode_zigzag(record->counter.value));
        break;
    case KT_GAUGE:
        WRITE_RECORD(output, kind, sizeof(double), time_delta, record->gauge.name);
        kt_output_write_bytes(output, &record->gauge.value, sizeof(double));
        break;
    case KT_MARK:
        WRITE_RECORD(output, kind, 0, time_delta, record->mark.track, record->mark.name);
        break;
    case KT_NOTE:
        WRITE_RECORD(output, kind, record->note.text.size, time_delta, record->note.text.size);
        kt_output_write_text(output, record->note.text);
        break;
    case KT_PLACEMENT:
        WRITE_RECORD(output, kind, 0, time_delta, record->placement.node,
                     record->placement.component, record->placement.answer, record->placement.why);
        break;
    case KT_SPAN:
        break;
    }
}

static bool check_text(kt_text text, const char *member_name, kt_error *error) {
    return !text.size || kt_check_not_null(text.data, member_name, error);
}

/* Rejects a `record` that cannot be encoded. */
static bool check_record(const kt_record *record, kt_error *error) {
    if (!kt_check_not_null(record, "record", error))
        return false;
    switch (record->kind) {
    case KT_SESSION:
        return check_text(record->session.kui, "record.session.kui.data", error) &&
               check_text(record->session.app, "record.session.app.data", error) &&
               check_text(record->session.platform, "record.session.platform.data", error);
    case KT_NAME:
        return check_text(record->name.text, "record.name.text.data", error);
    case KT_NOTE:
        return check_text(record->note.text, "record.note.text.data", error);
    case KT_FRAME_BEGIN:
        return !record->begin.cause_count ||
               kt_check_not_null(record->begin.causes, "record.begin.causes", error);
    default:
        if (record->kind < KT_SESSION || record->kind > KT_PLACEMENT)
            return kt_fail(error, KT_ERR_ARGUMENT, "invalid record.kind %d: expected %d to %d",
                           (int)record->kind, KT_SESSION, KT_PLACEMENT);
        return true;
    }
}

void kt_writer_put(kt_writer *writer, const kt_record *record) {
    if (!writer)
        return;
    kt_error error;
    if (!check_record(record, &error)) {
        kt_output_set_error(writer->output, &error);
    } else if (record->kind == KT_SPAN) {
        kt_writer_put_span(writer, record->time_us, &record->span);
    } else {
        uint64_t time_delta =
            kt_kind_is_timed(record->kind) ? kt_writer_advance_clock(writer, record->time_us) : 0;
        write_other_record(writer->output, time_delta, record);
    }
}

uint32_t kt_writer_name(kt_writer *writer, kt_text text) {
    if (!writer || !text.size)
        return 0;
    kt_error error;
    if (!check_text(text, "text.data", &error)) {
        kt_output_set_error(writer->output, &error);
        return 0;
    }
    size_t previous_count = writer->names.count;
    uint32_t index = kt_string_table_intern(&writer->names, text);
    if (!kt_output_check_allocation(writer->output, index != KT_NONE))
        return 0;
    if (index >= previous_count)
        kt_writer_put(writer, &(kt_record){.kind = KT_NAME, .name = {index + 1, text}});
    return index + 1;
}

void kt_writer_init(kt_writer *writer, kt_output *output) {
    writer->output = output;
    writer->clock_ticks = 0;
    writer->names = (kt_string_table){};
    kt_output_write_bytes(output, KT_FILE_HEADER, KT_FILE_HEADER_SIZE);
}

void kt_writer_destroy(kt_writer *writer) {
    kt_string_table_free(&writer->names);
}

kt_writer *kt_writer_open(const char *path, kt_error *error) {
    if (!kt_check_not_null(path, "path", error))
        return nullptr;
    kt_writer *writer = kt_allocate(1, sizeof *writer, error);
    if (!writer)
        return nullptr;
    writer->thread_pool = kt_thread_pool_create(0, error);
    if (!writer->thread_pool ||
        !kt_output_attach(&writer->file, kt_file_sink_open(path, kt_path_is_gzip(path), error))) {
        kt_writer_free(writer);
        return nullptr;
    }
    kt_file_sink_set_thread_pool(writer->file.sink, writer->thread_pool);
    kt_writer_init(writer, &writer->file);
    return writer;
}

bool kt_writer_finish(kt_writer *writer, kt_error *error) {
    return kt_check_not_null(writer, "writer", error) && kt_output_finish(writer->output, error);
}

void kt_writer_free(kt_writer *writer) {
    if (!writer)
        return;
    kt_writer_destroy(writer);
    kt_output_free(&writer->file);
    kt_thread_pool_free(writer->thread_pool);
    free(writer);
}

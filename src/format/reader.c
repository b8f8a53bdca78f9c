#include "format/reader.h"

#include "base/memory.h"
#include "base/text.h"
#include "format/file_header.h"
#include "format/record_decoder.h"
#include "io/escape.h"
#include "io/file.h"
#include "io/file_watcher.h"
#include "io/input_stream.h"

#include <errno.h>

static constexpr size_t READ_SIZE = 2 * KT_BLOCK_BYTES;

struct kt_reader {
    kt_input_stream stream; /* For kt_reader_open. */
    bool has_stream_ended;
    kt_file_watcher watcher; /* For kt_reader_watch. */

    kt_byte_vector bytes;   /* The last bytes received, followed by KT_PADDING. */
    size_t consumed_size;   /* The prefix of `bytes` that has been decoded. */
    uint64_t received_size; /* The input offset of the end of `bytes`. */
    uint64_t clock_ticks;
    kt_metadata metadata;
    kt_damage damage;
    kt_output valid_text; /* The current record's text, as valid UTF-8. */
    uint32_t causes[KT_MAX_CAUSES];
    char name[]; /* For messages. */
};

static kt_reader *create_reader(const char *name, kt_error *error) {
    size_t name_size = strlen(name) + 1;
    kt_reader *reader = kt_allocate(1, sizeof *reader + name_size, error);
    if (!reader)
        return nullptr;
    memcpy(reader->name, name, name_size);
    kt_output_init(&reader->valid_text);
    if (!kt_check_allocation(kt_metadata_init(&reader->metadata), error)) {
        kt_reader_free(reader);
        return nullptr;
    }
    return reader;
}

kt_reader *kt_reader_new(kt_error *error) {
    return create_reader("the recording", error);
}

kt_reader *kt_reader_open(const char *path, kt_error *error) {
    if (!kt_check_not_null(path, "path", error))
        return nullptr;
    kt_reader *reader = create_reader(kt_get_input_display_name(path), error);
    if (!reader)
        return nullptr;
    int fd = kt_open_input_fd(path, error);
    if (fd < 0 || !kt_input_stream_open(&reader->stream, fd, reader->name, error)) {
        kt_reader_free(reader);
        return nullptr;
    }
    return reader;
}

kt_reader *kt_reader_watch(const char *path, kt_error *error) {
    if (!kt_check_not_null(path, "path", error))
        return nullptr;
    kt_reader *reader = create_reader(path, error);
    if (reader)
        reader->watcher.path = reader->name;
    return reader;
}

void kt_reader_free(kt_reader *reader) {
    if (!reader)
        return;
    kt_input_stream_close(&reader->stream);
    kt_file_watcher_close(&reader->watcher);
    kt_metadata_free(&reader->metadata);
    kt_output_free(&reader->valid_text);
    KT_VECTOR_FREE(reader->bytes);
    free(reader);
}

/* Returns a destination for `size` more input bytes, or null with `error` set. */
static uint8_t *reserve_input(kt_reader *reader, size_t size, kt_error *error) {
    reader->consumed_size -= KT_VECTOR_COMPACT(reader->bytes, reader->consumed_size);
    if (!KT_VECTOR_RESERVE(reader->bytes, kt_add_saturating(size, KT_PADDING))) {
        kt_fail_memory(error);
        return nullptr;
    }
    return reader->bytes.items + reader->bytes.count;
}

/* Appends the `size` bytes that were written to the result of reserve_input. */
static void commit_input(kt_reader *reader, size_t size) {
    reader->bytes.count += size;
    reader->received_size += size;
    memset(reader->bytes.items + reader->bytes.count, 0, KT_PADDING);
}

bool kt_reader_feed(kt_reader *reader, const void *bytes, size_t size, kt_error *error) {
    if (!kt_check_not_null(reader, "reader", error))
        return false;
    if (!size)
        return true;
    if (!kt_check_not_null(bytes, "bytes", error))
        return false;
    uint8_t *destination = reserve_input(reader, size, error);
    if (!destination)
        return false;
    memcpy(destination, bytes, size);
    commit_input(reader, size);
    return true;
}

static kt_read restart_reader(kt_reader *reader, kt_error *error) {
    kt_metadata metadata;
    if (!kt_check_allocation(kt_metadata_init(&metadata), error))
        return KT_READ_ERROR;
    kt_metadata_free(&reader->metadata);
    reader->metadata = metadata;
    reader->bytes.count = reader->consumed_size = 0;
    reader->received_size = reader->clock_ticks = 0;
    reader->damage = (kt_damage){};
    return KT_READ_RESTART;
}

/* The receive functions return KT_READ_RECORD if decoding should be attempted again. */

static kt_read receive_from_watcher(kt_reader *reader, uint8_t *destination, kt_error *error) {
    kt_file_change change = kt_file_watcher_poll(&reader->watcher, error);
    if (change == KT_FILE_CHANGE_ERROR)
        return KT_READ_ERROR;
    if (change == KT_FILE_CHANGE_REPLACED)
        return restart_reader(reader, error);
    size_t available_size = kt_min(reader->watcher.size - reader->received_size, READ_SIZE);
    ssize_t size =
        kt_read_at(reader->watcher.fd, destination, available_size, reader->received_size);
    if (size < 0) {
        kt_error_set_system(error, reader->name, errno);
        return KT_READ_ERROR;
    }
    commit_input(reader, (size_t)size);
    return size ? KT_READ_RECORD : KT_READ_END;
}

static kt_read receive_input(kt_reader *reader, kt_error *error) {
    if (!reader->watcher.path && (!reader->stream.name || reader->has_stream_ended))
        return KT_READ_END;
    uint8_t *destination = reserve_input(reader, READ_SIZE, error);
    if (!destination)
        return KT_READ_ERROR;
    if (reader->watcher.path)
        return receive_from_watcher(reader, destination, error);
    ssize_t size = kt_input_stream_read(&reader->stream, destination, READ_SIZE, error);
    if (size < 0)
        return KT_READ_ERROR;
    commit_input(reader, (size_t)size);
    reader->has_stream_ended = (size_t)size < READ_SIZE;
    return KT_READ_RECORD;
}

/* Applies a definition to the metadata, and replaces the texts of `record` with valid UTF-8. */
static bool finish_record(kt_reader *reader, kt_record *record, kt_error *error) {
    if (record->kind <= KT_TRACK &&
        !kt_metadata_add_record(&reader->metadata, record, reader->name, error))
        return false;
    if (record->kind == KT_SESSION)
        record->session = reader->metadata.session;
    if (record->kind != KT_NAME && record->kind != KT_NOTE)
        return true;
    kt_text *text = record->kind == KT_NAME ? &record->name.text : &record->note.text;
    kt_output_clear(&reader->valid_text);
    kt_output_write_valid_utf8(&reader->valid_text, *text);
    *text = kt_output_get_text(&reader->valid_text);
    return kt_output_check(&reader->valid_text, error);
}

static kt_read decode_next_record(kt_reader *reader, kt_record *record, kt_error *error) {
    const uint8_t *bytes = reader->bytes.items;
    kt_record_decoder decoder = {.position = bytes + reader->consumed_size,
                                 .end = bytes + reader->bytes.count,
                                 .end_offset = reader->received_size,
                                 .clock_ticks = reader->clock_ticks,
                                 .causes = reader->causes};
    for (kt_raw_record raw; kt_record_decoder_read_raw(&decoder, &raw);) {
        kt_decode_status status = kt_record_decoder_decode(&decoder, &raw, record);
        reader->consumed_size = (size_t)(decoder.position - bytes);
        reader->clock_ticks = decoder.clock_ticks;
        if (kt_record_decoder_get_offset(&decoder) - raw.offset > KT_MAX_RECORD_BYTES) {
            kt_fail_record_size(error, reader->name, raw.offset);
            return KT_READ_ERROR;
        }
        if (status == KT_DECODE_OK)
            return finish_record(reader, record, error) ? KT_READ_RECORD : KT_READ_ERROR;
        if (!kt_damage_add_skipped_record(&reader->damage, status, raw.offset, reader->name, error))
            return KT_READ_ERROR;
    }
    if (reader->bytes.count - reader->consumed_size > KT_MAX_RECORD_BYTES) {
        kt_fail_record_size(error, reader->name, kt_record_decoder_get_offset(&decoder));
        return KT_READ_ERROR;
    }
    return KT_READ_END;
}

/* Returns the next record among the bytes received so far, or KT_READ_END. */
static kt_read read_buffered_record(kt_reader *reader, kt_record *record, kt_error *error) {
    bool is_before_header = !reader->consumed_size && reader->received_size == reader->bytes.count;
    if (KT_UNLIKELY(is_before_header)) {
        kt_text prefix = {(const char *)reader->bytes.items, reader->bytes.count};
        if (!kt_check_file_header(prefix, !reader->has_stream_ended, reader->name, error))
            return KT_READ_ERROR;
        if (prefix.size < KT_FILE_HEADER_SIZE)
            return KT_READ_END;
        reader->consumed_size = KT_FILE_HEADER_SIZE;
    }
    return decode_next_record(reader, record, error);
}

kt_read kt_reader_next(kt_reader *reader, kt_record *record, kt_error *error) {
    if (!kt_check_not_null(reader, "reader", error) || !kt_check_not_null(record, "record", error))
        return KT_READ_ERROR;
    for (;;) {
        kt_read result = read_buffered_record(reader, record, error);
        if (result != KT_READ_END)
            return result;
        result = receive_input(reader, error);
        if (result != KT_READ_RECORD)
            return result;
    }
}

kt_text kt_reader_name(const kt_reader *reader, uint32_t id) {
    return reader ? kt_metadata_get_name(&reader->metadata, id) : KT_TEXT("");
}

const kt_metadata *kt_reader_get_metadata(const kt_reader *reader) {
    return &reader->metadata;
}

kt_damage kt_reader_damage(const kt_reader *reader) {
    if (!reader)
        return (kt_damage){};
    kt_damage damage = reader->damage;
    damage.pending_bytes = reader->bytes.count - reader->consumed_size;
    damage.pending_offset = reader->received_size - damage.pending_bytes;
    damage.cut_off = damage.pending_bytes || reader->stream.is_truncated;
    return damage;
}

#include "report/dump/dump.h"

#include "base/memory.h"
#include "base/progress.h"
#include "base/thread_pool.h"
#include "format/metadata.h"
#include "format/record_decoder.h"
#include "index/block_reader.h"
#include "index/recording.h"
#include "io/escape.h"
#include "io/json_writer.h"
#include "report/dump/json.h"
#include "report/dump/text.h"
#include "timeline/record_filter.h"

/* A block can repeat a long name thousands of times, so a job buffers only this much, and the
 * consumer formats the remaining records directly to the output. */
static constexpr size_t MAX_BUFFERED_SIZE = 16 * KT_BLOCK_BYTES;

/* The state of the job that formats one block. */
typedef struct block_slot {
    kt_byte_vector bytes;
    kt_record_decoder decoder;
    bool has_pending_record; /* The job stopped before formatting `record`. */
    kt_record record;
    kt_output lines;
    uint32_t causes[KT_MAX_CAUSES];
} block_slot;

typedef struct dump_writer {
    const kt_recording *recording;
    kt_dump_formatter formatter;
    bool is_filtered;
    kt_record_filter filter; /* Stateful, so a filtered dump formats its blocks sequentially. */
    size_t slot_count;
    block_slot *slots;
} dump_writer;

bool kt_dump_formatter_update(kt_dump_formatter *formatter, kt_error *error) {
    return kt_check_allocation(
        kt_string_table_escape(&formatter->escaped_texts, &formatter->metadata->texts,
                               formatter->is_json ? kt_output_write_json_string
                                                  : kt_output_write_terminal_text),
        error);
}

void kt_dump_formatter_write_record(const kt_dump_formatter *formatter, kt_output *output,
                                    const kt_record *record) {
    if (record->kind == KT_NAME)
        return;
    if (formatter->is_json)
        kt_dump_formatter_write_json(formatter, output, record);
    else
        kt_dump_formatter_write_text(formatter, output, record);
}

void kt_dump_formatter_free(kt_dump_formatter *formatter) {
    kt_string_table_free(&formatter->escaped_texts);
}

/* Sets the record of `slot` to the next selected one. Returns false at the end of the block. */
KT_INLINE bool read_selected_record(dump_writer *writer, block_slot *slot) {
    while (kt_record_decoder_read_next(&slot->decoder, &slot->record))
        if (writer->is_filtered ? kt_record_filter_matches(&writer->filter, &slot->record)
                                : slot->record.kind > KT_TRACK)
            return true;
    return false;
}

/* Returns the size of the causes of `record`, the only list of names in a line. */
KT_INLINE size_t measure_causes(const kt_metadata *metadata, const kt_record *record) {
    size_t size = 0;
    for (size_t i = 0; record->kind == KT_FRAME_BEGIN && i < record->begin.cause_count; i++)
        size += kt_metadata_get_name(metadata, record->begin.causes[i]).size;
    return size;
}

static bool format_block(void *context, size_t block_index, kt_error *error) {
    dump_writer *writer = context;
    block_slot *slot = &writer->slots[block_index % writer->slot_count];
    kt_output_clear(&slot->lines);
    slot->has_pending_record = false;
    if (writer->is_filtered && kt_record_filter_skip_block(&writer->filter, block_index,
                                                           writer->filter.selection->extent.to_us))
        return true;
    if (!kt_recording_open_block(writer->recording, block_index, &slot->bytes, slot->causes,
                                 &slot->decoder, error))
        return false;
    while (read_selected_record(writer, slot)) {
        if (kt_output_get_size(&slot->lines) +
                measure_causes(writer->formatter.metadata, &slot->record) >
            MAX_BUFFERED_SIZE) {
            slot->has_pending_record = true;
            break;
        }
        kt_dump_formatter_write_record(&writer->formatter, &slot->lines, &slot->record);
    }
    return kt_output_check(&slot->lines, error);
}

static void write_metadata(const dump_writer *writer, kt_output *output) {
    const kt_metadata *metadata = &writer->recording->metadata;
    if (metadata->has_session)
        kt_dump_formatter_write_record(&writer->formatter, output,
                                       &(kt_record){KT_SESSION, .session = metadata->session});
    for (size_t i = 0; i < metadata->tracks.count; i++) {
        kt_track track = metadata->tracks.items[i];
        if (kt_recording_is_track_selected(writer->recording, track.id))
            kt_dump_formatter_write_record(&writer->formatter, output,
                                           &(kt_record){KT_TRACK, .track = {track.id, track.name}});
    }
}

/* Writes the lines of the job's `slot`, and formats and writes any records that remain. */
static bool write_block(dump_writer *writer, block_slot *slot, kt_output *output, kt_error *error) {
    kt_output_write_text(output, kt_output_get_text(&slot->lines));
    if (slot->has_pending_record) {
        do
            kt_dump_formatter_write_record(&writer->formatter, output, &slot->record);
        while (!output->has_failed && read_selected_record(writer, slot));
    }
    if (writer->filter.has_failed)
        return kt_fail_memory(error);
    return kt_output_check(output, error);
}

static bool write_blocks(dump_writer *writer, kt_thread_pool *pool, kt_output *output,
                         kt_error *error) {
    size_t block_index = kt_record_filter_start(&writer->filter);
    size_t block_count = kt_recording_get_block_count(writer->recording);
    kt_job_queue *jobs =
        kt_job_queue_create(pool, block_index, block_count, format_block, writer, error);
    if (!jobs)
        return false;
    for (; block_index < block_count; block_index++) {
        if (!kt_job_queue_wait_next(jobs, error) ||
            !write_block(writer, &writer->slots[block_index % writer->slot_count], output, error))
            break;
        kt_progress_report(&writer->recording->progress, "working", block_index, block_count);
    }
    kt_job_queue_free(jobs);
    return block_index >= block_count;
}

bool kt_write_dump(kt_styled_output styled, bool is_json, const kt_selection *selection,
                   kt_error *error) {
    const kt_recording *recording = selection->recording;
    bool is_filtered = !selection->is_unfiltered || recording->has_track_filter;
    kt_thread_pool *pool = is_filtered ? nullptr : recording->thread_pool;
    dump_writer writer = {.recording = recording,
                          .formatter = {.metadata = &recording->metadata,
                                        .ticks_per_us = recording->ticks_per_us,
                                        .is_json = is_json,
                                        .has_color = styled.has_color},
                          .is_filtered = is_filtered,
                          .filter = {.selection = selection},
                          .slot_count = kt_thread_pool_get_slot_count(pool)};
    writer.slots = kt_allocate(writer.slot_count, sizeof *writer.slots, error);
    if (!writer.slots)
        return false;
    for (size_t i = 0; i < writer.slot_count; i++)
        kt_output_init(&writer.slots[i].lines);
    bool is_written = false;
    if (kt_dump_formatter_update(&writer.formatter, error)) {
        write_metadata(&writer, styled.output);
        is_written = write_blocks(&writer, pool, styled.output, error);
    }
    for (size_t i = 0; i < writer.slot_count; i++) {
        KT_VECTOR_FREE(writer.slots[i].bytes);
        kt_output_free(&writer.slots[i].lines);
    }
    free(writer.slots);
    kt_record_filter_free(&writer.filter);
    kt_dump_formatter_free(&writer.formatter);
    return is_written;
}

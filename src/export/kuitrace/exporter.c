/* The native format. An unfiltered recording is copied byte for byte, which preserves records of
 * unknown kinds. A cut or an imported trace is encoded again, with only the names that it uses. */
#include "export/exporter.h"
#include "base/error.h"
#include "base/progress.h"
#include "export/kuitrace/cut.h"
#include "export/kuitrace/name_remapper.h"
#include "format/file_header.h"
#include "format/record_decoder.h"
#include "format/writer.h"
#include "index/block_reader.h"
#include "index/recording.h"
#include "io/file_sink.h"
#include "timeline/selection.h"

typedef struct record_encoder {
    kt_name_remapper remapper;
    kt_writer writer;
    uint32_t ticks_per_us;
} record_encoder;

static bool copy_block(const kt_export_job *job, size_t block_index, kt_byte_vector *bytes) {
    kt_record_decoder decoder;
    if (!kt_recording_open_block(job->recording, block_index, bytes, nullptr, &decoder, job->error))
        return false;
    kt_output_write_bytes(job->output, decoder.position, (size_t)(decoder.end - decoder.position));
    return kt_output_check(job->output, job->error);
}

static bool copy_recording(const kt_export_job *job) {
    size_t block_count = kt_recording_get_block_count(job->recording), block_index = 0;
    kt_byte_vector bytes = {};
    if (job->output->sink)
        kt_file_sink_preallocate(job->output->sink, job->recording->indexed_size);
    kt_output_write_bytes(job->output, KT_FILE_HEADER, KT_FILE_HEADER_SIZE);
    for (; block_index < block_count && copy_block(job, block_index, &bytes); block_index++)
        kt_progress_report(&job->recording->progress, "copying", block_index, block_count);
    KT_VECTOR_FREE(bytes);
    return block_index == block_count;
}

/* Returns the duration between the rounded endpoints of an interval. Rounding the duration itself
 * could move a child's end past its parent's. */
static uint64_t round_interval(uint64_t start_ticks, uint64_t duration_ticks,
                               uint32_t ticks_per_us) {
    uint64_t end_ticks = kt_min(kt_add_saturating(start_ticks, duration_ticks), KT_ABSENT - 1);
    return kt_subtract_saturating(kt_round_ticks_to_us(end_ticks, ticks_per_us),
                                  kt_round_ticks_to_us(start_ticks, ticks_per_us));
}

/* Converts the times of `record` from ticks to microseconds. */
static void round_record(kt_record *record, uint32_t ticks_per_us) {
    uint64_t time_ticks = record->time_us;
    record->time_us = kt_round_ticks_to_us(time_ticks, ticks_per_us);
    if (record->kind == KT_SPAN) {
        record->span.duration_us =
            round_interval(time_ticks, record->span.duration_us, ticks_per_us);
        record->span.cpu_us = kt_round_ticks_to_us(record->span.cpu_us, ticks_per_us);
    } else if (record->kind == KT_PRESENT) {
        uint64_t wait_start_ticks = kt_subtract_saturating(time_ticks, record->present.wait_us);
        uint64_t render_start_ticks =
            kt_subtract_saturating(wait_start_ticks, record->present.render_us);
        record->present.render_us =
            round_interval(render_start_ticks, record->present.render_us, ticks_per_us);
        record->present.wait_us =
            round_interval(wait_start_ticks, record->present.wait_us, ticks_per_us);
    } else if (record->kind == KT_INPUT) {
        record->input.length_us = round_interval(time_ticks, record->input.length_us, ticks_per_us);
        record->input.os_us = kt_round_ticks_to_us(record->input.os_us, ticks_per_us);
    } else if (record->kind == KT_LOOP) {
        record->loop.until_us = kt_round_ticks_to_us(record->loop.until_us, ticks_per_us);
    }
}

static bool collect_names(void *context, kt_record *record) {
    record_encoder *encoder = context;
    return kt_name_remapper_collect(&encoder->remapper, record);
}

static bool encode_record(void *context, kt_record *record) {
    record_encoder *encoder = context;
    kt_name_remapper_remap(&encoder->remapper, record);
    if (encoder->ticks_per_us != 1)
        round_record(record, encoder->ticks_per_us);
    kt_writer_put(&encoder->writer, record);
    return true;
}

static bool encode_cut(kt_cut *cut, record_encoder *encoder) {
    const kt_export_job *job = cut->job;
    if (!kt_cut_visit_records(cut, collect_names, encoder))
        return false;
    if (!kt_name_remapper_write_metadata(&encoder->remapper, &job->recording->metadata,
                                         &encoder->writer))
        return kt_fail_memory(job->error);
    return kt_cut_visit_records(cut, encode_record, encoder);
}

/* Returns the number of the first unselected frame that directly precedes a selected one, or
 * KT_ABSENT. */
static uint64_t find_lead_in_frame(const kt_selection *selection) {
    for (size_t i = kt_max(selection->first_frame_index, 1); i < selection->end_frame_index; i++)
        if (kt_selection_has_frame(selection, i) && !kt_selection_has_frame(selection, i - 1))
            return kt_recording_get_frame(selection->recording, i - 1)->number;
    return KT_ABSENT;
}

bool kt_export_kuitrace(const kt_export_job *job) {
    if (job->selection->is_unfiltered && !job->min_ticks && kt_can_copy_records(job->recording))
        return copy_recording(job);
    kt_cut cut;
    if (!kt_cut_init(&cut, job))
        return false;
    job->result->lead_in_frame = find_lead_in_frame(job->selection);
    record_encoder encoder = {.ticks_per_us = job->recording->ticks_per_us};
    kt_writer_init(&encoder.writer, job->output);
    bool is_written = encode_cut(&cut, &encoder);
    kt_writer_destroy(&encoder.writer);
    kt_name_remapper_free(&encoder.remapper);
    kt_cut_free(&cut);
    return is_written;
}

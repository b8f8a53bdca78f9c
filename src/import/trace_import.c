/* An import has two phases. The importer adds events to the builder, which sorts them. Then the
 * matcher pairs begins with ends, and the writers of frames, spans and kui's records consume its
 * output. */
#include "import/trace_import.h"

#include "base/error.h"
#include "base/text.h"
#include "format/metadata.h"
#include "import/chrome/importer.h"
#include "import/importer.h"
#include "import/perfetto/importer.h"
#include "import/trace/builder.h"
#include "import/trace/event.h"
#include "import/trace/event_pipeline.h"
#include "import/trace/frame_detector.h"
#include "import/trace/known_names.h"
#include "import/trace/kui_records.h"
#include "import/trace/matcher.h"
#include "import/trace/nesting.h"
#include "import/trace/record_output.h"
#include "import/trace/sorter.h"
#include "import/trace/tracks.h"
#include "io/file.h"
#include "io/file_sink.h"

#include <errno.h>
#include <fcntl.h>

/* In an export of kui, spans that lack a recorded id get ids above this value. */
static constexpr uint32_t UNRECORDED_SPAN_ID_BASE = 1U << 31;

typedef struct event_writers {
    kt_record_output output;
    bool detects_frames;
    kt_frame_detector frame_detector;
    kt_span_nesting nesting;
    kt_kui_record_writer kui_writer;
} event_writers;

static bool write_events(void *context, const kt_trace_event *events, size_t count,
                         kt_error *error) {
    event_writers *writers = context;
    for (const kt_trace_event *event = events; event < events + count; event++) {
        if (kt_span_nesting_needs_flush(&writers->nesting, event))
            kt_span_nesting_flush(&writers->nesting);
        if (writers->detects_frames)
            kt_frame_detector_add_event(&writers->frame_detector, event);
        if (event->kui_role)
            kt_kui_record_writer_add_event(&writers->kui_writer, event);
        else
            kt_span_nesting_add_event(&writers->nesting, event);
    }
    return kt_output_check(writers->output.writer.output, error);
}

static bool match_and_write_events(kt_trace_builder *builder, event_writers *writers,
                                   kt_error *error) {
    kt_event_pipeline pipeline;
    if (!kt_event_pipeline_init(&pipeline, builder->options->thread_pool, write_events, writers,
                                error))
        return false;
    bool is_written = kt_match_events(builder, kt_event_pipeline_add, &pipeline, error) &&
                      kt_event_pipeline_finish(&pipeline, error);
    kt_event_pipeline_free(&pipeline);
    return is_written;
}

/* Returns the name of the main track's process, or else of that of the busiest track. */
static uint32_t find_app_name(const kt_trace_builder *builder, uint32_t main_track) {
    const kt_source_track *tracks = builder->tracks.list.items;
    const kt_source_track *busiest = nullptr;
    for (size_t i = 0; i < builder->tracks.list.count; i++)
        if (tracks[i].process != KT_NONE &&
            (!busiest || tracks[i].event_count > busiest->event_count))
            busiest = &tracks[i];
    const kt_source_track *track = main_track == KT_NONE ? busiest : &tracks[main_track];
    if (!track || track->process == KT_NONE)
        return KT_KNOWN_EMPTY;
    return builder->tracks.processes.items[track->process].name;
}

static void write_session(event_writers *writers, const char *format_name) {
    const kt_trace_builder *builder = writers->output.builder;
    const kt_source_session *source = &builder->session;
    kt_session session = {.platform = kt_text_of(format_name), .scale = 1};
    uint32_t app_name = find_app_name(builder, writers->output.main_track);
    if (builder->is_kui_export && source->is_present) {
        session = source->numbers;
        session.kui = kt_trace_builder_get_name(builder, source->kui);
        session.platform = kt_trace_builder_get_name(builder, source->platform);
        app_name = source->app;
    } else if (builder->is_kui_export) {
        session.kui = KT_TEXT("unknown"); /* kui's Perfetto export has no session. */
    }
    session.app = kt_trace_builder_get_name(builder, app_name);
    bool has_frames = writers->detects_frames || writers->kui_writer.frame_count;
    uint64_t budget_ns = builder->options->frame_budget_ns;
    if (has_frames && !(session.budget_ms > 0)) {
        session.refresh_hz = budget_ns ? (float)(1e9 / (double)budget_ns) : KT_DEFAULT_REFRESH_HZ;
        session.budget_ms = 1000 / KT_DEFAULT_REFRESH_HZ;
    }
    if (has_frames && budget_ns)
        session.budget_ms = (float)((double)budget_ns / 1e6);
    kt_writer_put(&writers->output.writer, &(kt_record){.kind = KT_SESSION, .session = session});
}

static bool write_records(kt_trace_builder *builder, const char *format_name, kt_output *file,
                          kt_error *error) {
    const kt_trace_import_options *options = builder->options;
    uint32_t main_row = builder->is_kui_export ? kt_kui_resolve_rows(builder) : KT_NONE;
    uint32_t frame_thread = kt_find_frame_thread(builder);
    if (!kt_trace_builder_check(builder, error))
        return false;
    if (frame_thread == KT_NONE && (options->frame_span || options->frame_mark))
        return kt_fail(error, KT_ERR_NOT_FOUND, "%s: no %s is named '%s', so it defines no frames",
                       builder->input_name, options->frame_span ? "span" : "mark",
                       options->frame_span ? options->frame_span : options->frame_mark);

    bool detects_frames = frame_thread != KT_NONE;
    event_writers writers = {
        .detects_frames = detects_frames,
        .frame_detector.output = &writers.output,
        .nesting = {.output = &writers.output,
                    .last_id = builder->is_kui_export ? UNRECORDED_SPAN_ID_BASE : 0},
        .kui_writer = {.output = &writers.output, .writes_frames = !detects_frames}};
    if (!kt_record_output_init(&writers.output, builder, detects_frames ? frame_thread : main_row,
                               file, error))
        return false;
    bool is_matched = match_and_write_events(builder, &writers, error);
    if (is_matched) {
        kt_span_nesting_flush(&writers.nesting);
        kt_frame_detector_finish(&writers.frame_detector);
        kt_kui_record_writer_finish(&writers.kui_writer);
        write_session(&writers, format_name);
    }
    kt_span_nesting_free(&writers.nesting);
    kt_record_output_free(&writers.output);
    return is_matched && kt_output_flush(file, error);
}

static bool write_temp_file(kt_trace_builder *builder, const char *format_name,
                            kt_imported_trace *trace, kt_error *error) {
    kt_output file;
    trace->fd = -1;
    if (kt_output_attach(&file, kt_file_sink_open_temp(error)) &&
        write_records(builder, format_name, &file, error)) {
        trace->size = kt_output_get_size(&file);
        trace->fd = fcntl(kt_file_sink_get_fd(file.sink), F_DUPFD_CLOEXEC, 0);
        if (trace->fd < 0)
            kt_fail_system(error, KT_TEMP_FILE_DISPLAY_NAME, errno);
    }
    kt_output_free(&file);
    return trace->fd >= 0;
}

/* Initializes `builder` and adds the events of `input` to it. Frees it on failure. */
static bool read_events(const kt_input *input, const kt_trace_import_options *options,
                        bool is_kui_export, kt_trace_builder *builder, kt_error *error) {
    if (!kt_trace_builder_init(builder, options, &input->file, is_kui_export, error))
        return false;
    if (input->importer->import_events(&input->file, builder, error) &&
        kt_trace_builder_check(builder, error) && !builder->has_found_kui_export &&
        kt_event_sorter_finish(builder->sorter, error))
        return true;
    kt_trace_builder_free(builder);
    return false;
}

bool kt_import_trace(const kt_input *input, const kt_trace_import_options *options,
                     kt_imported_trace *trace, kt_error *error) {
    kt_trace_builder builder;
    if (!read_events(input, options, false, &builder, error) &&
        !(builder.has_found_kui_export && read_events(input, options, true, &builder, error)))
        return false;
    bool is_written = write_temp_file(&builder, input->importer->name, trace, error);
    if (input->file.is_truncated)
        kt_import_counters_add(&builder.counters, KT_SKIP_TRUNCATED_TAIL, input->file.size);
    if (options->label_argument && !builder.has_labels)
        kt_import_counters_add(&builder.counters, KT_SKIP_UNKNOWN_LABEL, KT_ABSENT);
    trace->counters = builder.counters;
    trace->is_from_kui_recorder =
        builder.is_kui_export && (!builder.session.is_present || builder.session.kui);
    kt_trace_builder_free(&builder);
    return is_written;
}

bool kt_session_is_imported(const kt_session *session) {
    if (!session || session->kui.size)
        return false;
    return kt_text_equals(session->platform, kt_text_of(kt_chrome_importer.name)) ||
           kt_text_equals(session->platform, kt_text_of(kt_perfetto_importer.name)) ||
           kt_text_equals(session->platform, KT_TEXT("kt_recorder"));
}

/* Chromium's AnimationFrame needs two corrections to measure work. It starts with the first task
 * after the previous frame, and so usually includes the wait for the next vsync, which is trimmed.
 * It ends before painting, so it is extended to the end of the task in which it ends. */
#include "import/trace/frame_detector.h"

#include "base/text.h"
#include "format/writer.h"
#include "import/trace/options.h"
#include "import/trace/tracks.h"

uint32_t kt_find_frame_thread(const kt_trace_builder *builder) {
    uint32_t thread = KT_NONE;
    uint64_t max_count = 0;
    for (size_t i = 0; i < builder->tracks.list.count; i++) {
        const kt_source_track *track = &builder->tracks.list.items[i];
        if (track->frame_event_count > max_count) {
            max_count = track->frame_event_count;
            thread = track->alias;
        }
    }
    return thread;
}

static bool is_main_track(const kt_record_output *output, uint32_t track) {
    return output->builder->tracks.list.items[track].alias == output->main_track;
}

static void write_begin(kt_frame_detector *detector) {
    if (detector->is_begin_final)
        return;
    detector->is_begin_final = true;
    kt_writer_put(&detector->output->writer, &(kt_record){.kind = KT_FRAME_BEGIN,
                                                          .time_us = detector->begin_ns,
                                                          .begin.frame = detector->frame_count});
}

/* A frame has work only once it is presented, so each gets a present that takes no time. */
static void end_frame(kt_frame_detector *detector, uint64_t time_ns) {
    kt_writer *writer = &detector->output->writer;
    uint64_t number = detector->frame_count;
    kt_writer_put(writer,
                  &(kt_record){.kind = KT_FRAME_END, .time_us = time_ns, .end.frame = number});
    kt_writer_put(writer,
                  &(kt_record){.kind = KT_PRESENT, .time_us = time_ns, .present.frame = number});
    detector->is_open = false;
}

/* Ends the open frame if its extended end is at or before `time_ns`. */
static void end_elapsed_frame(kt_frame_detector *detector, uint64_t time_ns) {
    if (!detector->is_open || time_ns < detector->end_ns)
        return;
    write_begin(detector);
    if (!detector->is_extended)
        detector->end_ns = kt_max(detector->end_ns, detector->task_end_ns);
    detector->is_extended = true;
    if (time_ns >= detector->end_ns)
        end_frame(detector, detector->end_ns);
}

static void begin_frame(kt_frame_detector *detector, const kt_trace_event *event,
                        uint64_t time_ns) {
    const kt_trace_import_options *options = detector->output->builder->options;
    bool is_span = event->kind == KT_TRACE_COMPLETE, is_chromium = is_span && !options->frame_span;
    bool is_in_extension = is_chromium && detector->is_extended;
    if (detector->is_open && is_span && !is_in_extension)
        return;
    if (detector->is_open)
        end_frame(detector, time_ns);
    bool has_end = is_span && !(event->flags & KT_TRACE_IS_CUT);
    detector->end_ns = has_end ? time_ns + event->duration_ns : KT_ABSENT;
    detector->is_open = true;
    detector->is_extended = !is_chromium;
    detector->is_begin_final = false;
    detector->frame_count++;
    detector->begin_ns = time_ns;
    detector->busy_ns = kt_subtract_saturating(detector->task_end_ns, time_ns);
    if (!is_chromium || !has_end)
        write_begin(detector);
}

/* Moves the frame's begin to `task` if the thread was idle for most of the time since the begin.
 * The earlier tasks then belong to the gap. Only Chromium's RunTask spans cover all of a thread's
 * work, so only they show idle time. */
static void trim_idle_time(kt_frame_detector *detector, const kt_trace_event *task,
                           uint64_t time_ns) {
    kt_text name = kt_trace_builder_get_name(detector->output->builder, task->name);
    if (kt_text_ends_with(name, KT_TEXT("RunTask")) &&
        (time_ns - detector->begin_ns) / 2 > detector->busy_ns) {
        detector->begin_ns = time_ns;
        detector->busy_ns = 0;
    }
    detector->busy_ns += task->duration_ns;
    if (detector->busy_ns >= (detector->end_ns - detector->begin_ns) / 2)
        write_begin(detector);
}

void kt_frame_detector_add_event(kt_frame_detector *detector, const kt_trace_event *event) {
    const kt_record_output *output = detector->output;
    uint64_t time_ns = kt_record_output_get_time(output, event);
    end_elapsed_frame(detector, time_ns);
    if (KT_UNLIKELY(event->flags & KT_TRACE_DEFINES_FRAME) &&
        is_main_track(output, kt_trace_builder_get_frame_thread(output->builder, event)))
        begin_frame(detector, event, time_ns);
    if (event->kind == KT_TRACE_COMPLETE && time_ns >= detector->task_end_ns &&
        !(event->flags & (KT_TRACE_IS_ASYNC | KT_TRACE_IS_CUT)) &&
        is_main_track(output, event->track)) {
        detector->task_end_ns = time_ns + event->duration_ns;
        if (detector->is_open && !detector->is_begin_final)
            trim_idle_time(detector, event, time_ns);
    }
}

void kt_frame_detector_finish(kt_frame_detector *detector) {
    end_elapsed_frame(detector, KT_ABSENT - 1);
}

/* Writes frames for a trace that has none of its own: from Chromium's AnimationFrame spans, or
 * from the span or mark that the options name. */
#ifndef KT_IMPORT_TRACE_FRAME_DETECTOR_H
#define KT_IMPORT_TRACE_FRAME_DETECTOR_H

#include "import/importer.h"
#include "import/trace/builder.h"
#include "import/trace/event.h"
#include "import/trace/record_output.h"

/* Zero-initialize all but `output`. Times are those of the output. */
typedef struct kt_frame_detector {
    kt_record_output *output;
    uint64_t frame_count;
    bool is_open;        /* The last frame has no end record yet. */
    bool is_begin_final; /* Its begin record is written. */
    bool is_extended;    /* `end_ns` is final, unless the next frame begins earlier. */
    uint64_t begin_ns;
    uint64_t end_ns;      /* KT_ABSENT while it is unknown. */
    uint64_t busy_ns;     /* The time in tasks from `begin_ns` to `task_end_ns`. */
    uint64_t task_end_ns; /* Of the latest task: an outermost span on the main track. */
} kt_frame_detector;

/* Returns the source track that wrote the most frame events, or KT_NONE if there is none. */
uint32_t kt_find_frame_thread(const kt_trace_builder *builder);

/* Updates the frame state. Call it for every `event`, in time order, before writing the event. */
void kt_frame_detector_add_event(kt_frame_detector *detector, const kt_trace_event *event);

/* Ends the last frame, unless it is unfinished. */
void kt_frame_detector_finish(kt_frame_detector *detector);

#endif

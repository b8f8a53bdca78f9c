/* Writes the records that the events of a kui export stand for. */
#ifndef KT_IMPORT_TRACE_KUI_RECORDS_H
#define KT_IMPORT_TRACE_KUI_RECORDS_H

#include "import/importer.h"
#include "import/trace/builder.h"
#include "import/trace/event.h"
#include "import/trace/record_output.h"

/* Zero-initialize all but the first two members. */
typedef struct kt_kui_record_writer {
    kt_record_output *output;
    bool writes_frames; /* False if an option defines other frames. */
    uint64_t frame_count, frame_number;
    /* The last frame's end and present, deferred for time order. Each has kind 0 once written. */
    kt_record pending_end, pending_present;
    bool is_present_time_final;
} kt_kui_record_writer;

/* Merges each extra row, such as "main (2)", into its track. Returns the main row, or KT_NONE. Sets
 * the builder's failure if memory is exhausted. */
uint32_t kt_kui_resolve_rows(kt_trace_builder *builder);

/* Writes the record for `event`, which must have a role. Events must come in time order. */
void kt_kui_record_writer_add_event(kt_kui_record_writer *writer, const kt_trace_event *event);

/* Writes the end and the present of the last frame. */
void kt_kui_record_writer_finish(kt_kui_record_writer *writer);

#endif

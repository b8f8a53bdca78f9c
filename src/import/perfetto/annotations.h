/* Reads the debug annotations of a track event, which are its arguments. */
#ifndef KT_IMPORT_PERFETTO_ANNOTATIONS_H
#define KT_IMPORT_PERFETTO_ANNOTATIONS_H

#include "format/cursor.h"
#include "import/importer.h"
#include "import/perfetto/state.h"
#include "import/trace/builder.h"
#include "import/trace/event.h"
#include "import/trace/kui_slices.h"

/* Adds the DebugAnnotation `message` to `arguments` if it is an argument of kui's exports. */
void kt_perfetto_read_kui_argument(kt_trace_builder *builder, const kt_perfetto_sequence *sequence,
                                   kt_cursor message, kt_kui_arguments *arguments);

/* Sets the label of `event` if the DebugAnnotation `message` holds the options' label argument. */
void kt_perfetto_read_label(kt_trace_builder *builder, const kt_perfetto_sequence *sequence,
                            kt_cursor message, kt_trace_event *event);

#endif

/* Converts a timeline of another format to .kuitrace records in a temporary file.
 *
 * Times and durations in the records are nanoseconds. The records are in time order, each span
 * after its parent. Track 0 is used only as the thread that the frames run on, and a track record
 * names it. There is always a session record. Unless the input has a session of its own, that
 * record has the main process as `app`, the importer's name as `platform`, and a budget of 60 Hz if
 * there are frames. Its `kui` is empty unless the input is an export of kui.
 */
#ifndef KT_IMPORT_TRACE_IMPORT_H
#define KT_IMPORT_TRACE_IMPORT_H

#include "import/counters.h"
#include "import/detect.h"
#include "import/trace/options.h"
#include "kuitrace/record.h"

typedef struct kt_imported_trace {
    int fd; /* An unlinked file that starts with the .kuitrace header. The caller closes it. */
    uint64_t size;
    kt_import_counters counters;
    bool is_from_kui_recorder; /* The input is an export of a recording that kui wrote. */
} kt_imported_trace;

/* Converts `input`, for which kt_input_is_imported_trace must hold, and fills in `trace`. Returns
 * false and sets `error` on failure; `trace` then owns nothing. */
[[nodiscard]] bool kt_import_trace(const kt_input *input, const kt_trace_import_options *options,
                                   kt_imported_trace *trace, kt_error *error);

/* Whether an importer or the library's recorder wrote `session`, which may be null. Such a
 * recording has none of the evidence that only kui's recorder provides. */
bool kt_session_is_imported(const kt_session *session);

#endif

/* The frames and hitches of a report.
 *
 * The frame stream has these varints for each frame. A delta is from the previous frame, and an
 * optional value is stored plus 1, with 0 for none:
 *
 *     index delta, zigzag number delta, zigzag begin delta, duration, gap,
 *     busy part of the gap, optional work, optional stall, index in "verdicts",
 *     optional index in "hitches", optional id of the cause span, size of the text
 *
 * The UTF-8 text follows. viewer/recording_model.js decodes the stream.
 */
#ifndef KT_REPORT_HTML_FRAME_DATA_H
#define KT_REPORT_HTML_FRAME_DATA_H

#include "io/json_writer.h"
#include "query/result.h"
#include "report/html/document.h"

/* Writes the frames that `summary` selects to the frame stream of `document`, and adds the members
 * of RecordingData about frames to `object`. Appends the stall of each frame, or 0, to
 * `stall_ticks`. Returns false and sets `error` if reading fails or memory is exhausted. */
[[nodiscard]] bool kt_html_add_frames(kt_html_document *document, kt_json object,
                                      const kt_query_result *summary, kt_u64_vector *stall_ticks,
                                      kt_error *error);

#endif

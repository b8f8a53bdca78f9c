/* `frame` as text: the diagnosis in one sentence, then the evidence. */
#ifndef KT_REPORT_QUERY_FRAME_TEXT_H
#define KT_REPORT_QUERY_FRAME_TEXT_H

#include "index/recording.h"
#include "query/frame_detail.h"
#include "render/styled_output.h"
#include "report/next_command.h"

/* Writes `frame` of `recording` with its spans, and returns the command to suggest next. */
kt_next_command kt_write_frame_detail_text(kt_styled_output styled, const kt_recording *recording,
                                           const kt_frame_detail *frame);

/* Returns the span of `frame` that the text marks as the cause, or null if it marks none. */
const kt_span_row *kt_frame_detail_find_cause_span(const kt_recording *recording,
                                                   const kt_frame_detail *frame);

#endif

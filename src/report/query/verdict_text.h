/* A frame's diagnosis in words. `recording` is always the one that contains `frame`. */
#ifndef KT_REPORT_QUERY_VERDICT_TEXT_H
#define KT_REPORT_QUERY_VERDICT_TEXT_H

#include "index/recording.h"
#include "query/frame_detail.h"
#include "render/styled_output.h"

/* Returns the style in which text shows the verdict `kind`. */
kt_text_style kt_get_verdict_style(kt_verdict_kind kind);

typedef struct kt_frame_label {
    const char *name; /* Null if the frame cannot be evaluated. */
    kt_text_style style;
    bool is_hitch; /* The frame is a hitch whose verdict is milder, or that has none. */
} kt_frame_label;

/* Returns what text shows as the verdict of `frame`. This is "hitch" if the frame is one although
 * its verdict does not say so, and nothing if the recording has no clock. */
kt_frame_label kt_get_frame_label(const kt_recording *recording, const kt_frame_detail *frame);

/* Returns false if `frame` is late or blocked without being a hitch. The main thread was then idle
 * for most of the delay, and `frame->cause` does not explain it. */
bool kt_is_cause_relevant(const kt_frame_detail *frame);

/* Writes the evidence for the label of `frame` and what took the time, as a lowercase clause.
 * Recorded names are not escaped. */
void kt_format_frame_cause(kt_output *output, const kt_recording *recording,
                           const kt_frame_detail *frame);

/* Writes the sentence "Frame N was LABEL: CAUSE.", escaped for a terminal, without a newline. */
void kt_write_frame_headline(kt_styled_output styled, const kt_recording *recording,
                             const kt_frame_detail *frame);

#endif

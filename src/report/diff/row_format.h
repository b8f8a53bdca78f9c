/* The wording of a diff, shared by its text, Markdown, JSON and HTML reports. */
#ifndef KT_REPORT_DIFF_ROW_FORMAT_H
#define KT_REPORT_DIFF_ROW_FORMAT_H

#include "regression/diff_result.h"
#include "regression/noise_test.h"
#include "render/styled_output.h"

/* Returns null for KT_OUTCOME_NOT_COUNTED. */
const char *kt_outcome_get_name(kt_outcome outcome);

/* Returns null for KT_EVIDENCE_NONE. */
const char *kt_evidence_get_name(kt_evidence evidence);

kt_text_style kt_compared_row_get_style(const kt_compared_row *row);

/* Writes the 95% interval of `row` in percent of BEFORE, or in its unit where BEFORE is 0. */
void kt_diff_write_interval(kt_output *output, const kt_diff *diff, const kt_compared_row *row);

/* Writes the outcome of `row`, with the reason where its values do not show it. */
void kt_diff_write_outcome(kt_output *output, const kt_compared_row *row);

/* Returns the style of the verdict: an error if a row regressed; a warning if a row has that style
 * or no row is counted; otherwise success. */
kt_text_style kt_diff_get_verdict_style(const kt_diff *diff);

/* Each writes one sentence without recorded text: the verdict, and how the sides were compared. */
void kt_diff_write_verdict(kt_output *output, const kt_diff *diff);
void kt_diff_write_method(kt_output *output, const kt_diff *diff);

/* Markdown and HTML list only this many notes, so that a comment stays within its size limit. */
static constexpr size_t KT_MAX_LISTED_NOTES = 12;

/* Writes the sentence that follows the listed notes if `diff` has more. */
void kt_diff_write_omitted_note_count(kt_output *output, const kt_diff *diff);

/* Writes `note` without escaping. */
void kt_diff_note_write(kt_output *output, const kt_diff_note *note);

#endif

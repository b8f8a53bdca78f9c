/* Formats durations, times and names for the timeline. */
#ifndef VIEW_LABELS_H
#define VIEW_LABELS_H

#include "kui-trace/view/state.h"
#include "layout/slice_line.h"

/* Writes `ticks` in s, ms, µs or ns, whichever suits its magnitude. */
void view_write_duration(const view_state *view, kt_output *output, uint64_t ticks);

/* Writes `time_ticks` in seconds, truncated to `decimal_count` decimals, which is 0 to 9. */
void view_write_seconds(const view_state *view, kt_output *output, uint64_t time_ticks,
                        int decimal_count);

/* Writes a value of a series: all its integer digits, and at least six significant ones. */
void view_write_value(kt_output *output, double value);

/* Returns the name of `slice`, with its number if it is a frame. The result is valid until
 * `view->text_buffer` is next written. */
kt_text view_get_slice_name(view_state *view, const kt_indexed_slice *slice);

#endif

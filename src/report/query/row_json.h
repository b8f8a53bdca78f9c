/* The JSON of the rows that are not flat. `ticks_per_us` is that of the row's recording. */
#ifndef KT_REPORT_QUERY_ROW_JSON_H
#define KT_REPORT_QUERY_ROW_JSON_H

#include "index/recording.h"
#include "io/json_writer.h"
#include "query/frame_detail.h"

/* Adds the members of `frame` of `recording`, except its spans, to `object`. */
void kt_json_write_frame(kt_json object, const kt_recording *recording,
                         const kt_frame_detail *frame);

/* Adds the spans of `frame` to `object`, as the array "spans". */
void kt_json_write_frame_spans(kt_json object, const kt_frame_row *frame, uint32_t ticks_per_us);

/* Adds the members of `detail` to `object`. */
void kt_json_write_span_detail(kt_json object, const kt_span_detail *detail, uint32_t ticks_per_us);

/* Adds the arrays "causes" and "holders" of `burn` to `object`. */
void kt_json_write_burn_details(kt_json object, const kt_burn_row *burn);

/* Adds `rows` to `parent` as the array `key`. */
void kt_json_write_count_rows(kt_json parent, const char *key, const kt_count_row *rows,
                              size_t count);

#endif

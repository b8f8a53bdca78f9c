/* The `frames` and `frame` queries. */
#ifndef KT_QUERY_FRAMES_H
#define KT_QUERY_FRAMES_H

#include "analysis/top_k.h"
#include "index/recording.h"
#include "query/context.h"
#include "query/frame_detail.h"
#include "query/result.h"

/* The kt_query_handler of KT_ASK_FRAMES. */
[[nodiscard]] bool kt_query_run_frames(kt_query_context *context);

/* The kt_query_handler of KT_ASK_FRAME. An unknown frame number is KT_ERR_NOT_FOUND. */
[[nodiscard]] bool kt_query_run_frame(kt_query_context *context);

/* Runs KT_ASK_FRAME on the existing frame `frame_index`, since frame numbers can repeat. Its spans
 * are read only if `has_spans`. Returns as kt_query_execute does. */
[[nodiscard]] kt_query_result *kt_query_execute_frame(const kt_recording *recording,
                                                      uint32_t frame_index, bool has_spans,
                                                      kt_error *error);

/* Returns the entry that sorts frame `frame_index` by `value`, KT_ABSENT last, then by number. */
kt_sort_entry kt_make_frame_sort_entry(const kt_recording *recording, size_t frame_index,
                                       uint64_t value);

/* Sorts `top_k`, and returns the frame index of each entry that it retains, or null with
 * `context->error` set. */
[[nodiscard]] uint32_t *kt_query_get_ranked_frames(kt_query_context *context, kt_top_k *top_k);

/* Sets `context->result->frames` to the `count` distinct frames at `frame_indexes`. Returns false
 * and sets `context->error` on failure. */
[[nodiscard]] bool kt_query_read_frames(kt_query_context *context, const uint32_t *frame_indexes,
                                        size_t count);

/* Receives one frame, which is valid only during the call and has no `row.spans`. Returns false,
 * with `error` set, to stop. */
typedef bool (*kt_frame_detail_visitor)(void *context, const kt_frame_detail *frame,
                                        kt_error *error);

/* Calls `visitor` for each frame that `scope` selects, in file order, without retaining them.
 * Returns false with `error` set if reading or `visitor` fails. */
[[nodiscard]] bool kt_query_visit_frames(const kt_recording *recording, const kt_scope *scope,
                                         kt_frame_detail_visitor visitor, void *context,
                                         kt_error *error);

#endif

/* Determines the records of a cut: the selected ones, and those that the selected frames need to
 * have the same metrics as in the complete recording. */
#ifndef KT_EXPORT_KUITRACE_CUT_H
#define KT_EXPORT_KUITRACE_CUT_H

#include "export/exporter.h"
#include "timeline/selection.h"

/* Points into itself, so it must not be moved. */
typedef struct kt_cut {
    const kt_export_job *job;
    const kt_selection
        *retained;         /* `expanded`, or the job's selection if that needs no expansion. */
    kt_selection expanded; /* The selected frames, and those that their metrics depend on. */

    /* These three describe the retained spans that end after their interval. */
    kt_hash_map open_parent_ids; /* Those with children, which affect their self times. */
    uint64_t open_spans_end_ticks;
    kt_u64_vector fill_end_times; /* Ascending. A later placement names each fill span. */

    size_t end_block_index; /* No record is retained from this block on. */
    /* Verdicts depend on whether a recording has any loop record. If none would be retained, the
     * nearest one is added. */
    bool is_loop_record_missing;
    kt_record nearest_loop_record;
} kt_cut;

/* Receives a record, which it may modify. Returns false only if memory is exhausted. */
typedef bool (*kt_cut_visitor)(void *context, kt_record *record);

/* Prepares the cut of `job->selection`. On failure, returns false and sets `job->error`; `cut` then
 * owns nothing. */
[[nodiscard]] bool kt_cut_init(kt_cut *cut, const kt_export_job *job);

/* Calls `visitor` for each retained record in file order, except sessions, names and tracks. May be
 * called repeatedly. Returns false and sets the job's error on failure. */
[[nodiscard]] bool kt_cut_visit_records(kt_cut *cut, kt_cut_visitor visitor, void *context);

void kt_cut_free(kt_cut *cut);

#endif

/* The findings of a call tree as unescaped text, for `tree`, `flame` and `report`. */
#ifndef KT_REPORT_TREE_FINDING_FORMAT_H
#define KT_REPORT_TREE_FINDING_FORMAT_H

#include "calltree/call_tree.h"
#include "calltree/findings.h"
#include "io/output.h"

/* A finalized tree and its findings. */
typedef struct kt_tree_report {
    const kt_tree *tree;
    const kt_findings *findings;
} kt_tree_report;

/* In the order of presentation. */
typedef enum kt_finding_kind {
    KT_FINDING_HOT_FUNCTION,
    KT_FINDING_HEAVIEST_STACK,
    KT_FINDING_REGRESSION,
    KT_FINDING_IMPROVEMENT,
    KT_FINDING_VANISHED,
    KT_FINDING_KIND_COUNT
} kt_finding_kind;

/* Returns the finding of `kind`. Returns null if there is none, and for a heaviest stack that is
 * the hot function's own stack. */
const kt_finding *kt_tree_report_get_finding(const kt_tree_report *report, kt_finding_kind kind);

/* Returns a heading such as "Largest regression". */
const char *kt_get_finding_title(kt_finding_kind kind);

/* The functions below require that the finding of `kind` exists. */

/* Writes what follows the finding's name, such as ", 12 samples self (3.4%)". */
void kt_format_finding_weights(kt_output *output, const kt_tree_report *report,
                               kt_finding_kind kind);

/* Writes "in main > build > view", with the stack's weight if that is only part of the finding's.
 * Each name is shortened to `max_name_width`, unless that is 0. Writes nothing for a stack of one
 * name that has the entire weight. */
void kt_format_finding_stack(kt_output *output, const kt_tree_report *report, kt_finding_kind kind,
                             size_t max_name_width);

#endif

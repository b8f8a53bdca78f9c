/* Folded stacks. Each line has names joined by ';', a space, and one or two weights. */
#ifndef KT_FORMAT_FOLDED_H
#define KT_FORMAT_FOLDED_H

#include "io/output.h"

typedef enum kt_folded_line_kind {
    KT_FOLDED_STACK,
    KT_FOLDED_COMMENT, /* Or a blank line. */
    KT_FOLDED_MISSING_WEIGHT,
    KT_FOLDED_NEGATIVE_WEIGHT,
    KT_FOLDED_WEIGHT_OUT_OF_RANGE /* Outside KT_MIN_FOLDED_WEIGHT to KT_MAX_FOLDED_WEIGHT. */
} kt_folded_line_kind;

typedef struct kt_folded_stack {
    kt_text names; /* Points into the line. */
    double weight;
    double before_weight; /* Only for a line with two weights. */
} kt_folded_stack;

/* Classifies `line`, which has no terminator. Fills `stack` for KT_FOLDED_STACK; for an invalid
 * line, sets `stack->names` to the word that was expected to be a weight. */
kt_folded_line_kind kt_parse_folded_line(kt_text line, bool has_two_weights,
                                         kt_folded_stack *stack);

/* Writes `name` so that readers of the format parse it as exactly one name. */
void kt_output_write_folded_name(kt_output *output, kt_text name);

#endif

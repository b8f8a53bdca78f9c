/* The unit of a call tree's weights. */
#ifndef KT_CALLTREE_WEIGHT_UNIT_H
#define KT_CALLTREE_WEIGHT_UNIT_H

#include "kuitrace/base.h"

typedef enum kt_weight_kind { KT_WEIGHT_COUNT, KT_WEIGHT_TIME, KT_WEIGHT_BYTES } kt_weight_kind;

static constexpr size_t KT_WEIGHT_NAME_BUFFER_SIZE = 128;

typedef struct kt_weight_unit {
    kt_weight_kind kind;
    double ns_per_weight; /* For KT_WEIGHT_TIME; otherwise 0. */
    /* Both come from the input, so they need escaping. */
    char name[KT_WEIGHT_NAME_BUFFER_SIZE];        /* "samples", "nanoseconds", "bytes", "cycles". */
    char sample_type[KT_WEIGHT_NAME_BUFFER_SIZE]; /* "alloc_space", "cpu-clock"; may be empty. */
} kt_weight_unit;

/* Returns the unit called `name`. "bytes", and "nanoseconds" to "seconds", select their kind; any
 * other name is a count. Truncates `name` and `sample_type` to the buffer size. */
kt_weight_unit kt_weight_unit_parse(kt_text name, kt_text sample_type);

/* Returns the unit of a recording's times. `ticks_per_us` is 1 or 1000. */
kt_weight_unit kt_weight_unit_from_ticks(uint32_t ticks_per_us);

/* Returns whether both units have a sample type other than their name, and the two differ. */
bool kt_weight_unit_types_differ(const kt_weight_unit *left, const kt_weight_unit *right);

/* Returns whether weights in `left` can be compared with weights in `right`: both are times, or
 * the names are equal. */
bool kt_weight_unit_is_comparable(const kt_weight_unit *left, const kt_weight_unit *right);

#endif

/* Numbers the distinct call stacks of a recording. */
#ifndef KT_TIMELINE_STACK_TABLE_H
#define KT_TIMELINE_STACK_TABLE_H

#include "format/metadata.h"
#include "index/event.h"

/* One distinct path of (name, origin) from a root span. */
typedef struct kt_stack {
    uint32_t parent;       /* The index of an earlier stack, or KT_NONE for a root. */
    uint32_t name, origin; /* Those of its first span. Ids with equal text share a stack. */
    uint32_t track;        /* The track of the root. */
} kt_stack;

/* All zero is empty. */
typedef struct kt_stack_table {
    KT_VECTOR(kt_stack) stacks;
    kt_hash_map label_ids, stack_ids;
    uint32_t cached_indexes[256]; /* A direct-mapped cache in front of the two hash maps. */
} kt_stack_table;

/* Returns the index of the stack that `span` forms below the stack `parent_index`, which is KT_NONE
 * for a root, and adds it if it is new. Uses the span's display name. Returns KT_NONE if memory is
 * exhausted. */
uint32_t kt_stack_table_intern(kt_stack_table *table, const kt_metadata *metadata,
                               uint32_t parent_index, const kt_span *span);

/* Leaves `table` empty. */
void kt_stack_table_free(kt_stack_table *table);

#endif

/* Sorts rows and retains the first `limit`, in memory proportional to the limit. Every list that a
 * query returns is ordered here. */
#ifndef KT_ANALYSIS_TOP_K_H
#define KT_ANALYSIS_TOP_K_H

#include "base/vector.h"

/* The sort keys of one row, in the order in which they are compared. Unused keys are zero. */
typedef struct kt_sort_entry {
    bool is_absent;  /* The row has no main key, and sorts last in both directions. */
    uint64_t number; /* The main key is `number` or `text`. Only it can descend. */
    kt_text text;
    kt_text names[2];
    uint64_t tie_breakers[2];
    size_t index; /* Identifies the row to the caller. */
} kt_sort_entry;

/* Initialize with only the first two fields set. */
typedef struct kt_top_k {
    uint64_t limit;
    bool is_descending;
    KT_VECTOR(kt_sort_entry) entries;
    size_t inserted_count;
    bool is_full; /* The first `limit` entries are sorted, so the last is a threshold. */
    bool has_failed;
} kt_top_k;

/* The part of kt_top_k_insert that is not inlined. */
void kt_top_k_insert_slow_path(kt_top_k *top_k, const kt_sort_entry *entry);

/* Adds `entry` unless it cannot be among the first. kt_top_k_finish reports a failure. */
static inline void kt_top_k_insert(kt_top_k *top_k, kt_sort_entry entry) {
    top_k->inserted_count++;
    if (top_k->is_full) {
        const kt_sort_entry *last = &top_k->entries.items[top_k->limit - 1];
        if (!last->is_absent &&
            (top_k->is_descending ? entry.number < last->number : entry.number > last->number))
            return;
    }
    kt_top_k_insert_slow_path(top_k, &entry);
}

/* Sorts `entries` and truncates it to the limit. Returns false if memory was exhausted. */
[[nodiscard]] bool kt_top_k_finish(kt_top_k *top_k);

/* Frees the entries, and resets their count to 0. */
void kt_top_k_free(kt_top_k *top_k);

#endif

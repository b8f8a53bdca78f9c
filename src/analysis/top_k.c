#include "analysis/top_k.h"

#include "analysis/key_sort.h"
#include "base/arithmetic.h"
#include "base/text.h"

/* `context` is the kt_top_k. */
static int compare_entries(const void *left_entry, const void *right_entry, void *context) {
    const kt_sort_entry *left = left_entry, *right = right_entry;
    if (left->is_absent != right->is_absent)
        return left->is_absent ? 1 : -1;
    int order = KT_COMPARE(left->number, right->number);
    if (!order)
        order = kt_text_compare(left->text, right->text);
    if (order)
        return ((const kt_top_k *)context)->is_descending ? -order : order;
    for (size_t i = 0; !order && i < KT_ARRAY_LENGTH(left->names); i++)
        order = kt_text_compare(left->names[i], right->names[i]);
    for (size_t i = 0; !order && i < KT_ARRAY_LENGTH(left->tie_breakers); i++)
        order = KT_COMPARE(left->tie_breakers[i], right->tie_breakers[i]);
    return order ? order : KT_COMPARE(left->index, right->index);
}

static uint64_t get_entry_key(const void *item, void *context) {
    const kt_sort_entry *entry = item;
    if (entry->is_absent)
        return UINT64_MAX;
    return ((const kt_top_k *)context)->is_descending ? ~entry->number : entry->number;
}

static void sort_and_truncate(kt_top_k *top_k) {
    top_k->has_failed |=
        !kt_sort_by_key(top_k->entries.items, top_k->entries.count, sizeof(kt_sort_entry),
                        get_entry_key, compare_entries, top_k);
    top_k->is_full = top_k->limit && top_k->entries.count >= top_k->limit;
    top_k->entries.count = kt_min(top_k->entries.count, top_k->limit);
}

void kt_top_k_insert_slow_path(kt_top_k *top_k, const kt_sort_entry *entry) {
    if (!top_k->limit)
        return;
    if (top_k->is_full &&
        compare_entries(entry, &top_k->entries.items[top_k->limit - 1], top_k) > 0)
        return;
    top_k->has_failed |= !KT_VECTOR_PUSH(top_k->entries, *entry);
    if (top_k->entries.count / 2 > top_k->limit)
        sort_and_truncate(top_k);
}

bool kt_top_k_finish(kt_top_k *top_k) {
    sort_and_truncate(top_k);
    return !top_k->has_failed;
}

void kt_top_k_free(kt_top_k *top_k) {
    KT_VECTOR_FREE(top_k->entries);
    top_k->is_full = false;
}

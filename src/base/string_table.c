#include "base/string_table.h"

#include "base/text.h"

/* Returns the index of `text`, or KT_NONE. `key` is initially the hash of `text`. Strings with
 * equal hashes have consecutive keys, so `key` is advanced to that of `text` or to the first free
 * one. */
KT_INLINE uint32_t find_string(const kt_string_table *table, kt_text text, uint64_t *key) {
    for (;; ++*key) {
        uint32_t index = kt_hash_map_get(&table->index_by_hash, *key);
        if (index == KT_NONE || kt_text_equals(kt_string_table_get(table, index), text))
            return index;
    }
}

uint32_t kt_string_table_find(const kt_string_table *table, kt_text text) {
    uint64_t key = kt_text_hash(text);
    return find_string(table, text, &key);
}

uint32_t kt_string_table_add(kt_string_table *table, kt_text text) {
    if (table->count == KT_NONE || !KT_VECTOR_EXTEND(table->offsets, table->count + 2) ||
        !KT_VECTOR_RESERVE(table->bytes, text.size + KT_STRING_TABLE_PADDING))
        return KT_NONE;
    uint8_t *destination = table->bytes.items + table->bytes.count;
    if (text.size)
        memcpy(destination, text.data, text.size);
    destination[text.size] = '\0';
    table->bytes.count += text.size + 1;
    table->offsets.items[table->count + 1] = table->bytes.count;
    return (uint32_t)table->count++;
}

uint32_t kt_string_table_intern_hashed(kt_string_table *table, kt_text text, uint64_t hash) {
    uint64_t key = hash;
    uint32_t index = find_string(table, text, &key);
    if (index != KT_NONE)
        return index;
    index = kt_string_table_add(table, text);
    if (index == KT_NONE || !kt_hash_map_put(&table->index_by_hash, key, index))
        return KT_NONE;
    return index;
}

uint32_t kt_string_table_intern(kt_string_table *table, kt_text text) {
    return kt_string_table_intern_hashed(table, text, kt_text_hash(text));
}

void kt_string_table_free(kt_string_table *table) {
    KT_VECTOR_FREE(table->bytes);
    KT_VECTOR_FREE(table->offsets);
    kt_hash_map_free(&table->index_by_hash);
    table->count = 0;
}

/* A table of byte strings, indexed from 0. A zero-initialized table is empty. */
#ifndef KT_BASE_STRING_TABLE_H
#define KT_BASE_STRING_TABLE_H

#include "base/hash_map.h"
#include "base/vector.h"

typedef struct kt_string_table {
    kt_byte_vector bytes;
    kt_u64_vector offsets; /* Into `bytes`; one more than there are strings. */
    size_t count;
    kt_hash_map index_by_hash; /* The interned strings, by kt_text_hash. */
} kt_string_table;

/* The number of bytes that are readable from the start of any string, however short. */
static constexpr size_t KT_STRING_TABLE_PADDING = 32;

/* Returns the string `index`, which is NUL-terminated and valid until the table grows. */
static inline kt_text kt_string_table_get(const kt_string_table *table, size_t index) {
    const uint64_t *offsets = &table->offsets.items[index];
    return (kt_text){(const char *)table->bytes.items + offsets[0], offsets[1] - offsets[0] - 1};
}

/* Appends a copy of `text`, which must not point into the table. Returns its index, or KT_NONE if
 * memory is exhausted. */
uint32_t kt_string_table_add(kt_string_table *table, kt_text text);

/* Like kt_string_table_add, but returns the existing index if an equal string was interned. */
uint32_t kt_string_table_intern(kt_string_table *table, kt_text text);

/* Like kt_string_table_intern. `hash` must be kt_text_hash(text). */
uint32_t kt_string_table_intern_hashed(kt_string_table *table, kt_text text, uint64_t hash);

/* Returns the index of the interned string that equals `text`, or KT_NONE. */
uint32_t kt_string_table_find(const kt_string_table *table, kt_text text);

/* Releases all strings and leaves the table empty and usable. */
void kt_string_table_free(kt_string_table *table);

#endif

/* The definitions that the other records of a recording refer to: the session, names and tracks. */
#ifndef KT_FORMAT_METADATA_H
#define KT_FORMAT_METADATA_H

#include "base/string_table.h"
#include "kuitrace/record.h"

/* The indexes of the predefined entries of kt_metadata.texts. */
enum kt_predefined_text_index {
    KT_TEXT_INDEX_EMPTY,
    KT_TEXT_INDEX_KUI,
    KT_TEXT_INDEX_HOST,
    KT_TEXT_INDEX_MAIN,
    KT_TEXT_INDEX_LOOP
};

/* For a session whose producer gives no refresh rate. */
static constexpr float KT_DEFAULT_REFRESH_HZ = 60;

typedef struct kt_track {
    uint32_t id, name;
} kt_track;

typedef struct kt_metadata {
    kt_string_table texts; /* Each distinct text once, as valid UTF-8. Append-only. */
    kt_u32_vector text_index_by_name;
    size_t redefinition_count;  /* The number of name records that changed a name's text. */
    KT_VECTOR(kt_track) tracks; /* In order of first declaration. */
    kt_hash_map track_index_by_id;
    /* A track record may name KT_TRACK_MAIN. True only for imports: the format ignores it. */
    bool is_main_track_nameable;
    bool has_session;
    kt_session session; /* The last one; its texts point into `session_texts`. */
    kt_string_table session_texts;
} kt_metadata;

/* Initializes `metadata`. Returns false, with nothing to free, if memory is exhausted. */
[[nodiscard]] bool kt_metadata_init(kt_metadata *metadata);

/* Also accepts zero-initialized `metadata`. */
void kt_metadata_free(kt_metadata *metadata);

/* Applies a session, name or track `record`. Returns false and sets `error` if memory is exhausted
 * or a limit is exceeded; the message then names `path`. */
[[nodiscard]] bool kt_metadata_add_record(kt_metadata *metadata, const kt_record *record,
                                          const char *path, kt_error *error);

/* The next three return an index into `metadata->texts`, so equal texts have equal indexes. An
 * undefined name, origin or track yields KT_TEXT_INDEX_EMPTY. */

static inline uint32_t kt_metadata_get_name_index(const kt_metadata *metadata, uint32_t name_id) {
    return name_id < metadata->text_index_by_name.count
               ? metadata->text_index_by_name.items[name_id]
               : KT_TEXT_INDEX_EMPTY;
}

static inline uint32_t kt_metadata_get_origin_index(const kt_metadata *metadata, uint32_t origin) {
    return origin < KT_ORIGIN_EXTENSION
               ? KT_TEXT_INDEX_KUI + origin
               : kt_metadata_get_name_index(metadata, origin - KT_ORIGIN_EXTENSION);
}

uint32_t kt_metadata_get_track_name_index(const kt_metadata *metadata, uint32_t track_id);

/* The next three return the corresponding texts, which are NUL-terminated and valid until the next
 * kt_metadata_add_record. */

static inline kt_text kt_metadata_get_name(const kt_metadata *metadata, uint32_t name_id) {
    return kt_string_table_get(&metadata->texts, kt_metadata_get_name_index(metadata, name_id));
}

static inline kt_text kt_metadata_get_origin_name(const kt_metadata *metadata, uint32_t origin) {
    return kt_string_table_get(&metadata->texts, kt_metadata_get_origin_index(metadata, origin));
}

static inline kt_text kt_metadata_get_track_name(const kt_metadata *metadata, uint32_t track_id) {
    return kt_string_table_get(&metadata->texts,
                               kt_metadata_get_track_name_index(metadata, track_id));
}

/* Like kt_metadata_get_origin_name, but returns "extension" for an unnamed extension. */
kt_text kt_metadata_get_origin_display_name(const kt_metadata *metadata, uint32_t origin);

static constexpr size_t KT_TRACK_NAME_BUFFER_SIZE = 24;

/* Like kt_metadata_get_track_name, but for an unnamed track formats "track <track_id>" in `buffer`
 * and returns that. */
kt_text kt_metadata_get_track_display_name(const kt_metadata *metadata, uint32_t track_id,
                                           char buffer[static KT_TRACK_NAME_BUFFER_SIZE]);

#endif

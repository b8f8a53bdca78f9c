#include "format/metadata.h"

#include "base/c_locale.h"
#include "base/error.h"
#include "base/text.h"
#include "io/escape.h"
#include "kuitrace/limits.h"

/* The format ignores a name record whose id exceeds the table's size by more than this. */
static constexpr size_t MAX_NAME_ID_GAP = 65536;

static bool add_predefined_texts(kt_metadata *metadata) {
    static const char *const texts[] = {[KT_TEXT_INDEX_EMPTY] = "",
                                        [KT_TEXT_INDEX_KUI] = "kui",
                                        [KT_TEXT_INDEX_HOST] = "host",
                                        [KT_TEXT_INDEX_MAIN] = "main",
                                        [KT_TEXT_INDEX_LOOP] = "loop"};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(texts); i++)
        if (kt_string_table_intern(&metadata->texts, kt_text_of(texts[i])) == KT_NONE)
            return false;
    return KT_VECTOR_EXTEND(metadata->text_index_by_name, 1);
}

bool kt_metadata_init(kt_metadata *metadata) {
    *metadata = (kt_metadata){};
    if (add_predefined_texts(metadata))
        return true;
    kt_metadata_free(metadata);
    return false;
}

void kt_metadata_free(kt_metadata *metadata) {
    kt_string_table_free(&metadata->texts);
    kt_string_table_free(&metadata->session_texts);
    kt_hash_map_free(&metadata->track_index_by_id);
    KT_VECTOR_FREE(metadata->text_index_by_name);
    KT_VECTOR_FREE(metadata->tracks);
    *metadata = (kt_metadata){};
}

/* Interns `text` with invalid UTF-8 replaced. Returns its index, or KT_NONE if memory is exhausted.
 */
static uint32_t intern_valid_utf8(kt_string_table *table, kt_text text) {
    /* The table holds only valid UTF-8, so a text that is found needs no validation. */
    uint32_t index = kt_string_table_find(table, text);
    if (index != KT_NONE)
        return index;
    kt_output valid_text;
    kt_output_init(&valid_text);
    kt_output_write_valid_utf8(&valid_text, text);
    if (!valid_text.has_failed)
        index = kt_string_table_intern(table, kt_output_get_text(&valid_text));
    kt_output_free(&valid_text);
    return index;
}

static bool set_session(kt_metadata *metadata, const kt_session *session, kt_error *error) {
    kt_string_table *texts = &metadata->session_texts;
    kt_string_table_free(texts);
    uint32_t kui_index = intern_valid_utf8(texts, session->kui);
    uint32_t app_index = intern_valid_utf8(texts, session->app);
    uint32_t platform_index = intern_valid_utf8(texts, session->platform);
    metadata->has_session =
        kui_index != KT_NONE && app_index != KT_NONE && platform_index != KT_NONE;
    if (!metadata->has_session)
        return kt_fail_memory(error);
    metadata->session = *session;
    metadata->session.kui = kt_string_table_get(texts, kui_index);
    metadata->session.app = kt_string_table_get(texts, app_index);
    metadata->session.platform = kt_string_table_get(texts, platform_index);
    return true;
}

static bool add_name(kt_metadata *metadata, const kt_record *record, const char *path,
                     kt_error *error) {
    kt_u32_vector *text_indexes = &metadata->text_index_by_name;
    size_t id = record->name.id;
    if (!id || id > text_indexes->count + MAX_NAME_ID_GAP)
        return true;
    if (id > KT_MAX_NAMES)
        return kt_fail_limit(error, path, record->offset, KT_MAX_NAMES, "names");
    if (metadata->texts.bytes.count > KT_MAX_NAME_BYTES)
        return kt_fail_limit(error, path, record->offset, KT_MAX_NAME_BYTES, "bytes of names");
    bool is_existing_id = id < text_indexes->count;
    uint32_t text_index = intern_valid_utf8(&metadata->texts, record->name.text);
    if (text_index == KT_NONE || !KT_VECTOR_EXTEND(*text_indexes, id + 1))
        return kt_fail_memory(error);
    metadata->redefinition_count += is_existing_id && text_indexes->items[id] != text_index;
    text_indexes->items[id] = text_index;
    return true;
}

static bool add_track(kt_metadata *metadata, const kt_record *record, const char *path,
                      kt_error *error) {
    kt_track track = {record->track.id, record->track.name};
    if (kt_hash_map_get(&metadata->track_index_by_id, track.id) != KT_NONE)
        return true;
    if (metadata->tracks.count == KT_MAX_TRACKS)
        return kt_fail_limit(error, path, record->offset, KT_MAX_TRACKS, "tracks");
    if (!KT_VECTOR_PUSH(metadata->tracks, track) ||
        kt_hash_map_get_or_assign_id(&metadata->track_index_by_id, track.id) == KT_NONE)
        return kt_fail_memory(error);
    return true;
}

bool kt_metadata_add_record(kt_metadata *metadata, const kt_record *record, const char *path,
                            kt_error *error) {
    if (record->kind == KT_SESSION)
        return set_session(metadata, &record->session, error);
    if (record->kind == KT_NAME)
        return add_name(metadata, record, path, error);
    return add_track(metadata, record, path, error);
}

uint32_t kt_metadata_get_track_name_index(const kt_metadata *metadata, uint32_t track_id) {
    if (track_id == KT_TRACK_LOOP)
        return KT_TEXT_INDEX_LOOP;
    if (track_id == KT_TRACK_MAIN && !metadata->is_main_track_nameable)
        return KT_TEXT_INDEX_MAIN;
    uint32_t track_index = kt_hash_map_get(&metadata->track_index_by_id, track_id);
    if (track_index == KT_NONE)
        return track_id == KT_TRACK_MAIN ? KT_TEXT_INDEX_MAIN : KT_TEXT_INDEX_EMPTY;
    return kt_metadata_get_name_index(metadata, metadata->tracks.items[track_index].name);
}

kt_text kt_metadata_get_origin_display_name(const kt_metadata *metadata, uint32_t origin) {
    kt_text name = kt_metadata_get_origin_name(metadata, origin);
    return name.size ? name : KT_TEXT("extension");
}

kt_text kt_metadata_get_track_display_name(const kt_metadata *metadata, uint32_t track_id,
                                           char buffer[static KT_TRACK_NAME_BUFFER_SIZE]) {
    kt_text name = kt_metadata_get_track_name(metadata, track_id);
    if (name.size)
        return name;
    return (kt_text){buffer, kt_snprintf(buffer, KT_TRACK_NAME_BUFFER_SIZE, "track %u", track_id)};
}

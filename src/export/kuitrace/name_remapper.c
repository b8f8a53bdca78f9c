#include "export/kuitrace/name_remapper.h"

/* Registers `*name_id` if it is new. */
static void remap_name(kt_name_remapper *remapper, uint32_t *name_id) {
    uint32_t new_id = *name_id ? kt_hash_map_get(&remapper->new_id_by_old_id, *name_id) : 0;
    if (new_id == KT_NONE && (!kt_hash_map_put(&remapper->new_id_by_old_id, *name_id, 0) ||
                              !KT_VECTOR_PUSH(remapper->old_ids, *name_id)))
        remapper->has_failed = true;
    *name_id = new_id;
}

static void remap_span(kt_name_remapper *remapper, kt_span_record *span) {
    remap_name(remapper, &span->name);
    if (span->origin < KT_ORIGIN_EXTENSION)
        return;
    span->origin -= KT_ORIGIN_EXTENSION;
    remap_name(remapper, &span->origin);
    span->origin += KT_ORIGIN_EXTENSION;
}

static void remap_causes(kt_name_remapper *remapper, kt_record *record) {
    for (size_t i = 0; i < record->begin.cause_count; i++) {
        remapper->causes[i] = record->begin.causes[i];
        remap_name(remapper, &remapper->causes[i]);
    }
    record->begin.causes = remapper->causes;
}

void kt_name_remapper_remap(kt_name_remapper *remapper, kt_record *record) {
    if (record->kind == KT_SPAN) {
        remap_span(remapper, &record->span);
        return;
    }
    if (record->kind == KT_FRAME_BEGIN)
        remap_causes(remapper, record);
    uint32_t *const name_fields[KT_PLACEMENT + 1][3] = {
        [KT_TRACK] = {&record->track.name},
        [KT_HOLDER] = {&record->holder.what, &record->holder.who},
        [KT_INPUT] = {&record->input.kind},
        [KT_EVENT] = {&record->event.kind},
        [KT_WAKE] = {&record->wake.name},
        [KT_REQUEST] = {&record->request.why, &record->request.at},
        [KT_LOOP] = {&record->loop.name},
        [KT_COUNTER] = {&record->counter.name},
        [KT_GAUGE] = {&record->gauge.name},
        [KT_MARK] = {&record->mark.name},
        [KT_PLACEMENT] = {&record->placement.component, &record->placement.answer,
                          &record->placement.why}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(*name_fields) && name_fields[record->kind][i]; i++)
        remap_name(remapper, name_fields[record->kind][i]);
}

bool kt_name_remapper_collect(kt_name_remapper *remapper, kt_record *record) {
    kt_name_remapper_remap(remapper, record);
    if (record->kind == KT_SPAN || record->kind == KT_MARK) {
        uint32_t track_id = record->kind == KT_SPAN ? record->span.track : record->mark.track;
        if (kt_hash_map_get_or_assign_id(&remapper->track_ids, track_id) == KT_NONE)
            return false;
    }
    return !remapper->has_failed;
}

/* Remaps the declaration of each registered track, and writes it unless `writer` is null. */
static void remap_tracks(kt_name_remapper *remapper, const kt_metadata *metadata,
                         kt_writer *writer) {
    for (size_t i = 0; i < metadata->tracks.count; i++) {
        kt_track track = metadata->tracks.items[i];
        if (kt_hash_map_get(&remapper->track_ids, track.id) == KT_NONE)
            continue;
        kt_record record = {.kind = KT_TRACK, .track = {track.id, track.name}};
        kt_name_remapper_remap(remapper, &record);
        if (writer)
            kt_writer_put(writer, &record);
    }
}

bool kt_name_remapper_write_metadata(kt_name_remapper *remapper, const kt_metadata *metadata,
                                     kt_writer *writer) {
    remap_tracks(remapper, metadata, nullptr);
    if (remapper->has_failed)
        return false;
    if (metadata->has_session)
        kt_writer_put(writer, &(kt_record){.kind = KT_SESSION, .session = metadata->session});
    KT_VECTOR_SORT(remapper->old_ids, kt_compare_u32);
    for (uint32_t new_id = 1; new_id <= remapper->old_ids.count; new_id++) {
        uint32_t old_id = remapper->old_ids.items[new_id - 1];
        kt_writer_put(writer,
                      &(kt_record){.kind = KT_NAME,
                                   .name = {new_id, kt_metadata_get_name(metadata, old_id)}});
        if (!kt_hash_map_put(&remapper->new_id_by_old_id, old_id, new_id))
            return false;
    }
    remap_tracks(remapper, metadata, writer);
    return true;
}

void kt_name_remapper_free(kt_name_remapper *remapper) {
    kt_hash_map_free(&remapper->new_id_by_old_id);
    kt_hash_map_free(&remapper->track_ids);
    KT_VECTOR_FREE(remapper->old_ids);
}

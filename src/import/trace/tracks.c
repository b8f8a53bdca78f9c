#include "import/trace/tracks.h"

uint32_t kt_source_tracks_get_process(kt_source_tracks *tracks, uint64_t process_id) {
    uint32_t index = kt_hash_map_get_or_assign_id(&tracks->process_by_id, process_id);
    if (index == tracks->processes.count &&
        !KT_VECTOR_PUSH(tracks->processes, (kt_source_process){.id = process_id}))
        return KT_NONE;
    return index < tracks->processes.count ? index : KT_NONE;
}

uint32_t kt_source_tracks_add(kt_source_tracks *tracks) {
    uint32_t index = (uint32_t)tracks->list.count;
    kt_source_track track = {.process = KT_NONE, .alias = index};
    return KT_VECTOR_PUSH(tracks->list, track) ? index : KT_NONE;
}

uint32_t kt_source_tracks_get_thread(kt_source_tracks *tracks, uint64_t process_id,
                                     uint64_t thread_id) {
    uint32_t process = kt_source_tracks_get_process(tracks, process_id);
    uint32_t id_index = kt_hash_map_get_or_assign_id(&tracks->index_by_thread_id, thread_id);
    if (process == KT_NONE || id_index == KT_NONE)
        return KT_NONE;
    uint64_t key = kt_pack_u32_pair(process, id_index);
    uint32_t index = kt_hash_map_get(&tracks->track_by_thread, key);
    if (index != KT_NONE)
        return index;
    index = kt_source_tracks_add(tracks);
    if (index == KT_NONE || !kt_hash_map_put(&tracks->track_by_thread, key, index))
        return KT_NONE;
    kt_source_track *track = &tracks->list.items[index];
    track->is_thread = true;
    track->thread_id = thread_id;
    track->process = process;
    return index;
}

void kt_source_tracks_free(kt_source_tracks *tracks) {
    KT_VECTOR_FREE(tracks->processes);
    KT_VECTOR_FREE(tracks->list);
    kt_hash_map_free(&tracks->process_by_id);
    kt_hash_map_free(&tracks->index_by_thread_id);
    kt_hash_map_free(&tracks->track_by_thread);
}

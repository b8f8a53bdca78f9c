#include "index/track_filter.h"

#include "base/text.h"
#include "format/metadata.h"

/* Selects the track `track_id` if its name matches a pattern. */
static bool match_track(kt_recording *recording, uint32_t track_id) {
    char buffer[KT_TRACK_NAME_BUFFER_SIZE];
    kt_text name = kt_metadata_get_track_display_name(&recording->metadata, track_id, buffer);
    for (size_t i = 0; i < recording->track_patterns.count; i++)
        if (kt_glob_matches(kt_string_table_get(&recording->track_patterns, i).data, name.data))
            return kt_hash_map_put(&recording->selected_tracks, track_id, 0);
    return true;
}

bool kt_recording_select_tracks(kt_recording *recording) {
    kt_hash_map_free(&recording->selected_tracks);
    /* An import declares each of its tracks. */
    if (!recording->is_imported &&
        (!match_track(recording, KT_TRACK_MAIN) || !match_track(recording, KT_TRACK_LOOP)))
        return false;
    for (size_t i = 0; i < recording->metadata.tracks.count; i++)
        if (!match_track(recording, recording->metadata.tracks.items[i].id))
            return false;
    const kt_hash_map *used_ids = &recording->used_track_ids;
    for (size_t i = 0; used_ids->slots && i <= used_ids->mask; i++)
        if (used_ids->slots[i].value_plus_one &&
            !match_track(recording, (uint32_t)used_ids->slots[i].key))
            return false;
    return true;
}

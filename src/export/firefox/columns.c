#include "export/firefox/columns.h"

#include "layout/track_layout.h"

const char kt_marker_type_names[KT_MARKER_TYPE_COUNT][KT_MARKER_TYPE_BUFFER_SIZE] = {
    [KT_SLICE_FRAME] = "Frame",   [KT_SLICE_PRESENT] = "Present", [KT_SLICE_SPAN] = "Span",
    [KT_SLICE_ASLEEP] = "Asleep", [KT_SLICE_INSTANT] = "Instant", [KT_MARKER_COUNTER] = "Counter",
    [KT_MARKER_GAUGE] = "Gauge"};

void kt_firefox_profile_init(kt_firefox_profile *profile, const kt_recording *recording,
                             kt_output *output) {
    *profile = (kt_firefox_profile){
        .recording = recording, .output = output, .columns.thread_pool = recording->thread_pool};
    kt_json_labels_init(&profile->labels, &profile->layout);
    kt_output_init(&profile->marker_data);
}

void kt_firefox_profile_free(kt_firefox_profile *profile) {
    for (size_t i = 0; i < profile->threads.count; i++) {
        kt_hash_map_free(&profile->threads.items[i].stack_index_by_key);
        kt_hash_map_free(&profile->threads.items[i].function_index_by_key);
    }
    KT_VECTOR_FREE(profile->threads);
    KT_VECTOR_FREE(profile->category_labels);
    KT_VECTOR_FREE(profile->category_index_by_label);
    kt_output_free(&profile->marker_data);
    kt_spill_store_free(&profile->columns);
    kt_json_labels_free(&profile->labels);
    kt_track_layout_free(&profile->layout);
}

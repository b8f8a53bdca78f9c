#include "support/operations.h"

#include "index/recording.h"

#include <cjson/cJSON.h>
#include <stdio.h>

void assert_or_abort(bool condition, const char *message) {
    if (condition)
        return;
    fprintf(stderr, "%s\n", message);
    abort();
}

static void *allocate_unwrapped(size_t size) {
    return aligned_alloc(16, (size + 15) / 16 * 16);
}

/* Bypasses malloc, which an allocation-failure test intercepts. */
static void assert_valid_json(kt_text text) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate_unwrapped, free});
    cJSON *json = cJSON_ParseWithLength(text.data, text.size);
    assert_or_abort(json != nullptr, "the output is not JSON");
    cJSON_Delete(json);
    cJSON_InitHooks(&(cJSON_Hooks){malloc, free});
}

bool check_output(kt_output *output, bool is_json, kt_error *error) {
    if (!kt_output_check(output, error))
        return false;
    kt_text text = kt_output_get_text(output);
    for (size_t i = 0; i < text.size; i++)
        assert_or_abort((uint8_t)text.data[i] >= ' ' || text.data[i] == '\n',
                        "the output contains a control character");
    if (is_json)
        assert_valid_json(text);
    kt_output_clear(output);
    return true;
}

kt_scope get_partial_scope(const kt_recording *recording, bool is_filtered) {
    static const kt_verdict_kind verdicts[] = {KT_VERDICT_SLOW, KT_VERDICT_FINE};
    size_t count = kt_recording_get_frame_count(recording);
    uint64_t number = count ? kt_recording_get_frame(recording, count / 2)->number : 0;
    if (is_filtered)
        return (kt_scope){.verdicts = verdicts, .verdict_count = 2, .hide_unchanged = true};
    kt_recording_info info = kt_recording_describe(recording);
    uint64_t third_us = (info.last_us - info.first_us) / 3;
    if (!count)
        return (kt_scope){.range = KT_RANGE_TIME,
                          .from = info.first_us + third_us,
                          .to = info.last_us - third_us};
    return (kt_scope){.range = KT_RANGE_FRAMES, .from = number, .to = kt_add_saturating(number, 1)};
}

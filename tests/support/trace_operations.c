#include "support/trace_operations.h"

#include "base/text.h"
#include "index/recording.h"
#include "support/operations.h"

#include <math.h>

bool run_trace_import(const char *path, const char *format_name, size_t variant_index,
                      kt_error *error) {
    kt_open_options options = {.struct_size = sizeof options,
                               .format = format_name,
                               .label_argument = variant_index == 1 ? "data.name" : nullptr,
                               .frame_span = variant_index == 2 ? "*" : nullptr,
                               .frame_mark = variant_index == 3 ? "*" : nullptr};
    kt_recording *recording = kt_recording_open_with_options(path, &options, error);
    if (!recording)
        return false;
    /* Format detection may find a .kuitrace file, which may be malformed. */
    assert_or_abort(!recording->is_imported || !recording->damage.malformed,
                    "the importer wrote a malformed record");
    kt_output output;
    kt_output_init(&output);
    bool has_succeeded = run_dump_and_stats(recording, &(kt_scope){}, &output, error);
    kt_output_free(&output);
    kt_recording_free(recording);
    return has_succeeded;
}

/* cJSON's strings end at the first NUL. */
static bool string_equals(kt_text text, const char *expected) {
    return kt_text_equals((kt_text){text.data, strnlen(text.data, text.size)},
                          kt_text_of(expected));
}

/* NOLINTBEGIN(misc-no-recursion): cJSON limits the depth of `expected`. */
static bool json_container_equals(kt_json_tokenizer *json, const cJSON *expected) {
    bool is_object = cJSON_IsObject(expected);
    if (!(is_object ? kt_json_enter_object(json) : kt_json_enter_array(json)))
        return false;
    const cJSON *item = expected->child;
    for (kt_text key; is_object ? kt_json_next_member(json, &key) : kt_json_next_element(json);
         item = item->next)
        if (!item || (is_object && !string_equals(key, item->string)) ||
            !json_value_equals(json, item))
            return false;
    return !item && !json->has_failed;
}

bool json_value_equals(kt_json_tokenizer *json, const cJSON *expected) {
    kt_text text;
    double number;
    bool flag;
    if (cJSON_IsString(expected))
        return kt_json_read_string(json, &text) && string_equals(text, expected->valuestring);
    if (cJSON_IsNumber(expected))
        return kt_json_read_double(json, &number) && !islessgreater(number, expected->valuedouble);
    if (cJSON_IsBool(expected))
        return kt_json_read_boolean(json, &flag) && flag == (bool)cJSON_IsTrue(expected);
    if (cJSON_IsNull(expected))
        return kt_json_peek_type(json) == KT_JSON_NULL && kt_json_skip_value(json);
    return json_container_equals(json, expected);
}
/* NOLINTEND(misc-no-recursion) */

#include "format/session_fields.h"

#include "base/text.h"

void kt_session_fields_init(kt_session_fields *fields, const kt_metadata *metadata) {
    constexpr size_t TEXT_FIELD_COUNT = 3;
    const kt_session *session = &metadata->session;
    *fields = (kt_session_fields){
        .count = metadata->has_session ? KT_SESSION_FIELD_COUNT : 0,
        .keys = {"kui", "app", "platform", "refresh_hz", "budget_ms", "scale", "wall_ms"},
        .values = {session->kui, session->app, session->platform}};
    const float floats[] = {session->refresh_hz, session->budget_ms, session->scale};
    char *start = fields->number_buffer;
    for (size_t i = 0; i <= KT_ARRAY_LENGTH(floats); i++) {
        char *end = i < KT_ARRAY_LENGTH(floats) ? kt_format_float(start, floats[i])
                                                : kt_format_u64(start, session->wall_ms);
        fields->values[TEXT_FIELD_COUNT + i] = (kt_text){start, (size_t)(end - start)};
        start = end;
    }
}

kt_text kt_get_process_name(const kt_metadata *metadata) {
    bool has_app = metadata->has_session && metadata->session.app.size;
    return has_app ? metadata->session.app : KT_TEXT("kui");
}

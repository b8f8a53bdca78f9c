#include "index/name_roles.h"

#include "base/text.h"
#include "format/metadata.h"
#include "index/event.h"

static const char *const PHASE_NAMES[KT_PHASE_COUNT] = {"handler", "build",  "devtools",  "layout",
                                                        "emit",    "render", "vsync wait"};

static kt_name_role classify_name(kt_text name) {
    static const char *const input_causes[] = {"pointerMove", "pointerLeave", "button", "wheel",
                                               "key",         "modifiers",    "text",   "preedit",
                                               "access",      "fileDrag",     "files",  "menu"};
    if (!name.size)
        return KT_ROLE_NONE;
    if (kt_text_starts_with(name, KT_TEXT("fill ")))
        return KT_ROLE_FILL;
    if (kt_text_equals(name, KT_TEXT("replayed")))
        return KT_ROLE_REPLAYED;
    for (int phase = KT_PHASE_HANDLER; phase <= KT_PHASE_EMIT; phase++)
        if (kt_text_equals(name, kt_text_of(PHASE_NAMES[phase])))
            return (kt_name_role)(KT_ROLE_HANDLER + phase);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(input_causes); i++)
        if (kt_text_equals(name, kt_text_of(input_causes[i])))
            return KT_ROLE_INPUT_CAUSE;
    return KT_ROLE_NONE;
}

bool kt_recording_update_roles(kt_recording *recording, bool is_redefined) {
    const kt_metadata *metadata = &recording->metadata;
    size_t first_id = is_redefined ? 0 : recording->roles.count;
    if (!KT_VECTOR_EXTEND(recording->roles, metadata->text_index_by_name.count))
        return false;
    for (size_t id = first_id; id < recording->roles.count; id++) {
        kt_name_role role = classify_name(kt_metadata_get_name(metadata, (uint32_t)id));
        recording->roles.items[id] = (uint8_t)role;
        /* A name may be defined after its use, so any earlier frame may have this cause. */
        if (role == KT_ROLE_INPUT_CAUSE || is_redefined)
            recording->frames.first_stale_index = 0;
    }
    return true;
}

const char *kt_phase_name(kt_phase phase) {
    return (unsigned)phase < KT_PHASE_COUNT ? PHASE_NAMES[phase] : nullptr;
}

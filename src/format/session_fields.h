/* The session record as named strings, for the metadata of an export. */
#ifndef KT_FORMAT_SESSION_FIELDS_H
#define KT_FORMAT_SESSION_FIELDS_H

#include "base/number_format.h"
#include "format/metadata.h"

static constexpr size_t KT_SESSION_FIELD_COUNT = 7;

/* `values` point into the struct and into the metadata, so it must not be copied. */
typedef struct kt_session_fields {
    size_t count; /* 0 if there is no session. */
    const char *keys[KT_SESSION_FIELD_COUNT];
    kt_text values[KT_SESSION_FIELD_COUNT];
    char number_buffer[KT_SESSION_FIELD_COUNT * KT_DOUBLE_BUFFER_SIZE];
} kt_session_fields;

/* Fills `fields` from the session of `metadata`. */
void kt_session_fields_init(kt_session_fields *fields, const kt_metadata *metadata);

/* Returns the name of the session's app, or "kui" if there is none. */
kt_text kt_get_process_name(const kt_metadata *metadata);

#endif

/* Applies the parts of a packet that define state, as perfetto_import.proto declares them. */
#ifndef KT_IMPORT_PERFETTO_DEFINITIONS_H
#define KT_IMPORT_PERFETTO_DEFINITIONS_H

#include "format/cursor.h"
#include "import/perfetto/state.h"

/* In the order in which they must be applied. */
typedef enum kt_perfetto_definition {
    KT_PERFETTO_INTERNED_DATA,
    KT_PERFETTO_DEFAULTS,
    KT_PERFETTO_CLOCK_SNAPSHOT,
    KT_PERFETTO_TRACK,
    KT_PERFETTO_LEGACY_PROCESS,
    KT_PERFETTO_LEGACY_THREAD,
    KT_PERFETTO_METADATA,
    KT_PERFETTO_DEFINITION_COUNT
} kt_perfetto_definition;

/* Unpacks `message` as a definition of `type` and applies it. Returns false if it is malformed. An
 * allocation failure is stored in the builder. */
[[nodiscard]] bool kt_perfetto_apply_definition(kt_perfetto_state *state,
                                                kt_perfetto_sequence *sequence,
                                                kt_perfetto_definition type, kt_cursor message);

#endif

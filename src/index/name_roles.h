/* Classifies names by their text, for kt_recording.roles. */
#ifndef KT_INDEX_NAME_ROLES_H
#define KT_INDEX_NAME_ROLES_H

#include "index/recording.h"

/* Assigns roles to the name ids that are new since the last call, or to all if `is_redefined`.
 * Marks the frames as stale if their causes may have changed role. Returns false if memory is
 * exhausted. */
[[nodiscard]] bool kt_recording_update_roles(kt_recording *recording, bool is_redefined);

#endif

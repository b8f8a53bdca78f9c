/* Gives the names that a cut uses consecutive ids, because readers ignore an id far above the
 * others. The ids keep their order, which breaks ties in query results. */
#ifndef KT_EXPORT_KUITRACE_NAME_REMAPPER_H
#define KT_EXPORT_KUITRACE_NAME_REMAPPER_H

#include "format/metadata.h"
#include "kuitrace/limits.h"

/* Zero-initialize it, collect every record, write the metadata, then remap every record. */
typedef struct kt_name_remapper {
    kt_hash_map new_id_by_old_id; /* The values are 0 until the metadata is written. */
    kt_u32_vector old_ids;
    kt_hash_map track_ids;
    bool has_failed;
    uint32_t causes[KT_MAX_CAUSES];
} kt_name_remapper;

/* Registers the names and the track of `record`, and overwrites its name ids. Returns false if
 * memory is exhausted. */
[[nodiscard]] bool kt_name_remapper_collect(kt_name_remapper *remapper, kt_record *record);

/* Assigns the new ids, and writes the session and the registered names and tracks of `metadata` to
 * `writer`. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_name_remapper_write_metadata(kt_name_remapper *remapper,
                                                   const kt_metadata *metadata, kt_writer *writer);

/* Replaces the name ids of `record`. A frame's causes then point into `remapper`. */
void kt_name_remapper_remap(kt_name_remapper *remapper, kt_record *record);

void kt_name_remapper_free(kt_name_remapper *remapper);

#endif

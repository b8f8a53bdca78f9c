/* The "meta" object of a Firefox Profiler export. */
#ifndef KT_EXPORT_FIREFOX_META_WRITER_H
#define KT_EXPORT_FIREFOX_META_WRITER_H

#include "export/firefox/columns.h"
#include "io/json_writer.h"

/* Adds the versions, categories, marker schemas and session of `profile` to the object `meta`. The
 * document has `thread_count` threads. */
void kt_firefox_write_meta(const kt_firefox_profile *profile, kt_json meta, size_t thread_count);

#endif

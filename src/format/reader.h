/* The internals of kt_reader, for code that formats the records that it reads. */
#ifndef KT_FORMAT_READER_H
#define KT_FORMAT_READER_H

#include "format/metadata.h"

/* Returns the session, names and tracks that `reader` has read so far. */
const kt_metadata *kt_reader_get_metadata(const kt_reader *reader);

#endif

/* Imports the track events of a Perfetto protobuf trace. */
#ifndef KT_IMPORT_PERFETTO_IMPORTER_H
#define KT_IMPORT_PERFETTO_IMPORTER_H

#include "import/importer.h"

extern const kt_importer kt_perfetto_importer;

#endif

/* Imports Chrome's Trace Event JSON. */
#ifndef KT_IMPORT_CHROME_IMPORTER_H
#define KT_IMPORT_CHROME_IMPORTER_H

#include "import/importer.h"

extern const kt_importer kt_chrome_importer;

#endif

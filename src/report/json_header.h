/* The members that every JSON report starts with. */
#ifndef KT_REPORT_JSON_HEADER_H
#define KT_REPORT_JSON_HEADER_H

#include "io/json_writer.h"

/* Adds "schema_version", "operation" and "time_unit" to the object `root`. */
void kt_json_add_report_header(kt_json root, const char *operation);

#endif

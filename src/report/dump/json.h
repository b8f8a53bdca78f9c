/* A record as a line of JSON, with every field. Times are microseconds. */
#ifndef KT_REPORT_DUMP_JSON_H
#define KT_REPORT_DUMP_JSON_H

#include "report/dump/line.h"

/* Writes the line for `record`, which must not be a name record, to `output`. */
void kt_dump_formatter_write_json(const kt_dump_formatter *formatter, kt_output *output,
                                  const kt_record *record);

#endif

/* A record as a line of text, in the format of the original kui-trace. */
#ifndef KT_REPORT_DUMP_TEXT_H
#define KT_REPORT_DUMP_TEXT_H

#include "report/dump/line.h"

/* Writes the line for `record`, which must not be a name record, to `output`. */
void kt_dump_formatter_write_text(const kt_dump_formatter *formatter, kt_output *output,
                                  const kt_record *record);

#endif

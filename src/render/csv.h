/* Escaping of recorded text for CSV. */
#ifndef KT_RENDER_CSV_H
#define KT_RENDER_CSV_H

#include "io/output.h"

/* Writes `text` as a quoted field, with control characters escaped as for a terminal. Text that a
 * spreadsheet would evaluate as a formula gets a leading apostrophe. */
void kt_output_write_csv_text(kt_output *output, kt_text text);

#endif

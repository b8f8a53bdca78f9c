/* The output of `dump`: one line per record, as text or as JSON Lines. */
#ifndef KT_REPORT_DUMP_DUMP_H
#define KT_REPORT_DUMP_DUMP_H

#include "render/styled_output.h"
#include "report/dump/line.h"
#include "timeline/selection.h"

/* Escapes the texts that were added to the metadata of `formatter`. Call it before writing, and
 * after the metadata has grown. Returns false and sets `error` if memory is exhausted. */
[[nodiscard]] bool kt_dump_formatter_update(kt_dump_formatter *formatter, kt_error *error);

/* Writes the line for `record` to `output`; a name record has none. Thread-safe. */
void kt_dump_formatter_write_record(const kt_dump_formatter *formatter, kt_output *output,
                                    const kt_record *record);

/* Discards the escaped texts. The formatter stays usable. */
void kt_dump_formatter_free(kt_dump_formatter *formatter);

/* Writes the session, the tracks, and then the records of `selection` in file order. Returns false
 * and sets `error` if reading or writing fails. */
[[nodiscard]] bool kt_write_dump(kt_styled_output styled, bool is_json,
                                 const kt_selection *selection, kt_error *error);

#endif

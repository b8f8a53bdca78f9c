/* Converts decimal microseconds to integer nanoseconds without a double, which resolves a Unix
 * timestamp only to 250 ns. */
#ifndef KT_IMPORT_CHROME_MICROSECONDS_H
#define KT_IMPORT_CHROME_MICROSECONDS_H

#include "kuitrace/base.h"

/* Parses all of `text`, a decimal number with an optional '-', fraction and exponent, and rounds it
 * to the nearest nanosecond. Returns false if `text` is no such number, or if the magnitude of the
 * result exceeds KT_MAX_TRACE_NS. */
[[nodiscard]] bool kt_parse_microseconds(kt_text text, int64_t *nanoseconds);

#endif

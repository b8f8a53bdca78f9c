/* snprintf and strtod in the C locale, whatever locale the host program has set. */
#ifndef KT_BASE_C_LOCALE_H
#define KT_BASE_C_LOCALE_H

#include "base/compiler.h"

#include <stdarg.h>
#include <stddef.h>

/* Both write at most `capacity` bytes to `destination`, including the terminating NUL, and return
 * the length of the complete text. */
KT_PRINTF(3, 0)
size_t kt_vsnprintf(char *destination, size_t capacity, const char *format, va_list arguments);
KT_PRINTF(3, 4) size_t kt_snprintf(char *destination, size_t capacity, const char *format, ...);

/* Parses the number at the start of `string`. If `end` is not null, sets it to the first byte that
 * was not parsed. */
double kt_strtod(const char *string, char **end);

#endif

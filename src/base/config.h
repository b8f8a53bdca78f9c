/* Build-time buffer sizes. */
#ifndef KT_BASE_CONFIG_H
#define KT_BASE_CONFIG_H

#include <stddef.h>

/* The unit of all buffering. Results are identical for any power of two from 128. Fuzzers and
 * sanitized tests define a small value, so that small inputs cross every kind of boundary. */
#ifndef KT_BLOCK_BYTES
#define KT_BLOCK_BYTES (64 << 10)
#endif

/* The readable bytes that must follow the data in an input buffer, because a kt_cursor checks its
 * bounds only once per record: ten fields of ten bytes, and one more 8-byte load. */
static constexpr size_t KT_PADDING = 128;

#endif

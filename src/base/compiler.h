/* Compiler attributes, branch hints and target assumptions. */
#ifndef KT_BASE_COMPILER_H
#define KT_BASE_COMPILER_H

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are loaded as little-endian");

/* Forces inlining. Only for functions in a per-record or per-byte loop. */
#define KT_INLINE [[gnu::always_inline]] static inline

/* Enables printf format checking. Both parameter positions start at 1. */
#define KT_PRINTF(format_position, first_argument_position)                                        \
    [[gnu::format(printf, format_position, first_argument_position)]]

#define KT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define KT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define KT_ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#endif

/* Human-readable text with styles, which are ANSI colors unless a callback receives them. */
#ifndef KT_RENDER_STYLED_OUTPUT_H
#define KT_RENDER_STYLED_OUTPUT_H

#include "io/output.h"

typedef enum kt_text_style {
    KT_TEXT_STYLE_PLAIN,
    KT_TEXT_STYLE_BOLD,
    KT_TEXT_STYLE_DIM,
    KT_TEXT_STYLE_ERROR,
    KT_TEXT_STYLE_WARNING,
    KT_TEXT_STYLE_SUCCESS
} kt_text_style;

/* Receives style changes in place of ANSI sequences. `style` applies from the current end of the
 * output, kt_output_get_size, to the next call. */
typedef struct kt_style_handler {
    void (*set_style)(void *context, kt_text_style style);
    void *context;
} kt_style_handler;

/* Passed by value. Initialize it with designators. */
typedef struct kt_styled_output {
    kt_output *output;
    bool has_color;                        /* Write ANSI sequences, unless there is a handler. */
    const kt_style_handler *style_handler; /* May be null. */
} kt_styled_output;

/* Sets the style of the text that follows. Reset it with KT_TEXT_STYLE_PLAIN. */
void kt_styled_output_set_style(kt_styled_output styled, kt_text_style style);

/* Writes `text`, which must be escaped already, in `style`. */
void kt_styled_output_write_text(kt_styled_output styled, kt_text_style style, kt_text text);

/* printf in `style`. The arguments are not escaped, so they must not contain recorded text. */
KT_PRINTF(3, 4)
void kt_styled_output_printf(kt_styled_output styled, kt_text_style style, const char *format, ...);

/* Returns "" if `count` is 1, else "s". */
static inline const char *kt_get_plural_suffix(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif

/* Text in memory with its style changes, for the details pane. */
#ifndef VIEW_STYLED_TEXT_H
#define VIEW_STYLED_TEXT_H

#include "base/vector.h"
#include "render/styled_output.h"

typedef struct view_style_change {
    size_t offset;
    kt_text_style style;
} view_style_change;

/* Points into itself, so it must not be moved. */
typedef struct view_styled_text {
    kt_output text;                       /* Also stores an allocation failure of `changes`. */
    KT_VECTOR(view_style_change) changes; /* By ascending offset. */
    kt_style_handler handler;
} view_styled_text;

void view_styled_text_init(view_styled_text *styled_text);
void view_styled_text_free(view_styled_text *styled_text);

/* Clears `styled_text`, and returns an output that appends to it. */
kt_styled_output view_styled_text_begin(view_styled_text *styled_text);

#endif

/* The content of the details pane. */
#ifndef VIEW_DETAILS_H
#define VIEW_DETAILS_H

#include "kui-trace/view/state.h"
#include "kui-trace/view/styled_text.h"

/* Returns the key bindings in help mode, and otherwise the details of the hovered or the selected
 * slice. The result is valid until the next call. */
const view_styled_text *view_get_details(view_state *view);

#endif

/* Escaping and truncation of recorded text for XML, SVG and HTML. */
#ifndef KT_RENDER_XML_H
#define KT_RENDER_XML_H

#include "io/output.h"

/* Writes `text` as element content or as a double-quoted attribute value. Control characters are
 * escaped as for a terminal; invalid UTF-8, U+FFFE and U+FFFF become U+FFFD. */
void kt_output_write_xml(kt_output *output, kt_text text);

/* As kt_output_write_xml, in at most `max_width` columns. Truncated text ends with an ellipsis.
 * SIZE_MAX disables truncation. */
void kt_output_write_xml_truncated(kt_output *output, kt_text text, size_t max_width);

#endif

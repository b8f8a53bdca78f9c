/* JSON values for the scripts of the SVG and of the HTML report. */
#ifndef KT_REPORT_FLAME_VIEWER_JSON_H
#define KT_REPORT_FLAME_VIEWER_JSON_H

#include "calltree/weight_unit.h"
#include "io/json_writer.h"

/* Adds `text` as it is displayed: control characters become visible escape sequences, and it is
 * truncated after KT_MAX_REPEATED_NAME_WIDTH columns. The JSON is valid as XML content. */
void kt_json_add_display_text(kt_json parent, const char *key, kt_text text);

/* The same, truncated after KT_MAX_NAME_WIDTH columns: any number of names can share an origin. */
void kt_json_add_display_origin(kt_json parent, const char *key, kt_text origin);

/* Adds the contents of `text_buffer` as kt_json_add_display_text does, and clears it. An error of
 * `text_buffer` becomes the error of the JSON's output. */
void kt_json_flush_display_text(kt_json parent, const char *key, kt_output *text_buffer);

/* Adds `unit` as the WeightUnit of viewer/number_format.js. */
void kt_json_add_weight_unit(kt_json parent, const char *key, const kt_weight_unit *unit);

#endif

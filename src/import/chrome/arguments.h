/* Reads the `args` of a Chrome trace event.
 *
 * Each kt_chrome_read function expects `json` before the opening brace of the arguments, and may
 * leave it anywhere. The arguments have been validated already.
 */
#ifndef KT_IMPORT_CHROME_ARGUMENTS_H
#define KT_IMPORT_CHROME_ARGUMENTS_H

#include "import/importer.h"
#include "import/trace/builder.h"
#include "import/trace/event.h"
#include "import/trace/kui_slices.h"
#include "io/json_tokenizer.h"

/* Sets `value` to the scalar argument at the dotted `path`. Returns false if there is none. */
bool kt_chrome_read_argument(kt_json_tokenizer *json, kt_text path, kt_text *value);

void kt_chrome_read_kui_arguments(kt_json_tokenizer *json, kt_trace_builder *builder,
                                  kt_kui_arguments *arguments);

/* Adds a sample for each numeric argument of the counter event `event`. `source` identifies its
 * process and id. */
void kt_chrome_read_counter(kt_json_tokenizer *json, kt_trace_builder *builder,
                            const kt_trace_event *event, uint64_t source);

#endif

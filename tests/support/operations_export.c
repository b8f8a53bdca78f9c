#include "export/export.h"
#include "index/recording.h"
#include "support/operations.h"

/* An empty selection is not a failure. */
static bool export_and_validate(const kt_recording *recording, const kt_export_request *request,
                                kt_output *output, kt_error *error) {
    kt_export_plan plan;
    if (!kt_export_plan_init(&plan, recording, request, "/dev/null", error))
        return error->status == KT_ERR_NOT_FOUND;
    kt_export_encoding encoding = plan.exporter->encoding;
    bool is_written = kt_export_plan_write(&plan, output, error) && kt_output_check(output, error);
    kt_export_plan_free(&plan);
    if (is_written && (encoding == KT_ENCODING_TEXT || encoding == KT_ENCODING_JSON))
        return check_output(output, encoding == KT_ENCODING_JSON, error);
    kt_output_clear(output);
    return is_written;
}

bool run_export(const kt_recording *recording, size_t format_index, kt_output *output,
                kt_error *error) {
    kt_export_request unfiltered = {.format = (kt_format)format_index};
    kt_export_request filtered = {.format = unfiltered.format,
                                  .scope = get_partial_scope(recording, format_index % 2),
                                  .min_us = format_index % 3 ? 0 : 20};
    return export_and_validate(recording, &unfiltered, output, error) &&
           export_and_validate(recording, &filtered, output, error);
}

#include "export/export.h"

#include "base/error.h"
#include "io/file.h"
#include "io/file_sink.h"

const kt_exporter kt_exporters[KT_FORMAT_COUNT] = {
    [KT_FORMAT_KUITRACE] = {"kuitrace", "kui", {}, KT_ENCODING_BINARY, kt_export_kuitrace},
    [KT_FORMAT_CHROME] = {"chrome", "json", {".json"}, KT_ENCODING_JSON, kt_export_chrome},
    [KT_FORMAT_PERFETTO] = {"perfetto",
                            "pftrace",
                            {".pftrace", ".perfetto-trace"},
                            KT_ENCODING_BINARY,
                            kt_export_perfetto},
    [KT_FORMAT_SPEEDSCOPE] =
        {"speedscope", nullptr, {".speedscope.json"}, KT_ENCODING_JSON, kt_export_speedscope},
    [KT_FORMAT_FIREFOX] =
        {"firefox", nullptr, {".firefox.json"}, KT_ENCODING_JSON, kt_export_firefox},
    [KT_FORMAT_FOLDED] =
        {"folded", nullptr, {".folded", ".collapsed"}, KT_ENCODING_TEXT, kt_export_folded},
    [KT_FORMAT_PPROF] = {
        "pprof", nullptr, {".pprof", ".pb.gz"}, KT_ENCODING_GZIP, kt_export_pprof}};

const char *kt_format_name(kt_format format) {
    return format < KT_FORMAT_COUNT ? kt_exporters[format].name : nullptr;
}

bool kt_format_named(const char *name, kt_format *format) {
    for (kt_format candidate = 0; name && format && candidate < KT_FORMAT_COUNT; candidate++) {
        const kt_exporter *exporter = &kt_exporters[candidate];
        if (!strcmp(name, exporter->name) || (exporter->alias && !strcmp(name, exporter->alias))) {
            *format = candidate;
            return true;
        }
    }
    return false;
}

bool kt_path_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path);
    return kt_path_has_suffix(path, length, extension) ||
           (kt_path_is_gzip(path) && kt_path_has_suffix(path, length - strlen(".gz"), extension));
}

kt_format kt_format_of_path(const char *path) {
    /* In descending order, so that ".firefox.json" is tried before ".json". */
    for (kt_format format = KT_FORMAT_COUNT - 1; path && format > KT_FORMAT_KUITRACE; format--) {
        for (size_t i = 0; i < KT_ARRAY_LENGTH(kt_exporters->extensions); i++) {
            const char *extension = kt_exporters[format].extensions[i];
            if (extension && kt_path_has_extension(path, extension))
                return format;
        }
    }
    return KT_FORMAT_KUITRACE;
}

/* Returns whether the export would have exactly the content of the input. */
static bool is_plain_copy(const kt_recording *recording, const kt_export_request *request) {
    return request->format == KT_FORMAT_KUITRACE && kt_scope_is_unfiltered(&request->scope) &&
           !request->min_us && !recording->damage.cut_off && kt_can_copy_records(recording);
}

bool kt_check_distinct_output(const kt_input_file *input, const char *path, kt_error *error) {
    if (!kt_input_file_is_same_file(input, path))
        return true;
    return kt_fail(error, KT_ERR_IO,
                   "%s: is the input itself, which would be lost; name another file",
                   kt_path_is_stdio(path) ? "standard output" : path);
}

static bool check_nonempty(const kt_selection *selection, kt_error *error) {
    const kt_recording *recording = selection->recording;
    bool has_frames = kt_recording_get_frame_count(recording) > 0;
    if (selection->is_unfiltered ||
        (has_frames ? selection->extent.frame_count : selection->extent.interval_count))
        return true;
    char contents[KT_CONTENTS_BUFFER_SIZE];
    return kt_fail(error, KT_ERR_NOT_FOUND, "%s: %s is selected, so nothing was written; %s",
                   recording->file.name, has_frames ? "no frame" : "no time",
                   kt_recording_format_contents(recording, contents));
}

bool kt_export_plan_init(kt_export_plan *plan, const kt_recording *recording,
                         const kt_export_request *request, const char *path, kt_error *error) {
    if (request->format >= KT_FORMAT_COUNT)
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid request.format %d: expected 0 to %d",
                       (int)request->format, KT_FORMAT_COUNT - 1);
    *plan = (kt_export_plan){
        .exporter = &kt_exporters[request->format],
        .min_ticks = kt_convert_us_to_ticks(request->min_us, recording->ticks_per_us),
        .is_no_op = is_plain_copy(recording, request) && !kt_path_is_stdio(path) &&
                    kt_input_file_is_same_file(&recording->file, path)};
    if (!plan->is_no_op && !kt_check_distinct_output(&recording->file, path, error))
        return false;
    if (!kt_selection_init(recording, &request->scope, &plan->selection, error) ||
        !check_nonempty(&plan->selection, error)) {
        kt_export_plan_free(plan);
        return false;
    }
    kt_extent extent = plan->selection.extent;
    extent.from_us = kt_round_ticks_to_us(extent.from_us, recording->ticks_per_us);
    extent.to_us = kt_round_ticks_to_us(extent.to_us, recording->ticks_per_us);
    extent.duration_us = kt_round_ticks_to_us(extent.duration_us, recording->ticks_per_us);
    plan->result = (kt_export_result){extent, recording->indexed_size, KT_ABSENT};
    return true;
}

bool kt_export_plan_write(kt_export_plan *plan, kt_output *output, kt_error *error) {
    kt_export_job job = {.recording = plan->selection.recording,
                         .selection = &plan->selection,
                         .min_ticks = plan->min_ticks,
                         .output = output,
                         .result = &plan->result,
                         .error = error};
    if (!plan->exporter->write(&job))
        return false;
    plan->result.bytes = kt_output_get_size(output);
    return true;
}

void kt_export_plan_free(kt_export_plan *plan) {
    kt_selection_free(&plan->selection);
}

static bool write_file(kt_export_plan *plan, const char *path, kt_error *error) {
    bool is_gzip = plan->exporter->encoding == KT_ENCODING_GZIP || kt_path_is_gzip(path);
    kt_output output;
    if (!kt_output_attach(&output, kt_file_sink_open(path, is_gzip, error)))
        return false;
    kt_file_sink_set_thread_pool(output.sink, plan->selection.recording->thread_pool);
    bool is_written =
        kt_export_plan_write(plan, &output, error) && kt_output_finish(&output, error);
    kt_output_free(&output);
    return is_written;
}

bool kt_export(const kt_recording *recording, const kt_export_request *request, const char *path,
               kt_export_result *result, kt_error *error) {
    if (!kt_check_not_null(recording, "recording", error) ||
        !kt_check_not_null(request, "request", error) || !kt_check_not_null(path, "path", error))
        return false;
    kt_export_plan plan;
    if (!kt_export_plan_init(&plan, recording, request, path, error))
        return false;
    bool is_written = plan.is_no_op || write_file(&plan, path, error);
    if (result)
        *result = plan.result;
    kt_export_plan_free(&plan);
    return is_written;
}

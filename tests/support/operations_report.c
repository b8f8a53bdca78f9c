#include "support/operations_report.h"

#include "calltree/findings.h"
#include "calltree/traversal.h"
#include "index/recording.h"
#include "render/styled_output.h"
#include "report/flame/options.h"
#include "report/flame/palette.h"
#include "report/flame/svg_writer.h"
#include "report/html/single_report.h"
#include "report/tree/finding_format.h"
#include "report/tree/writers.h"
#include "support/operations.h"

bool run_report_operation(const char *path, size_t index, kt_error *error) {
    kt_recording *recording = kt_recording_open(path, nullptr, error);
    if (!recording)
        return false;
    kt_scope scope = index ? get_partial_scope(recording, false) : (kt_scope){};
    kt_output output;
    kt_output_init(&output);
    bool has_succeeded = kt_html_write_recording(&output, recording, &scope,
                                                 index ? 4 : KT_HTML_DEFAULT_MAX_SLICES, error) &&
                         check_output(&output, false, error);
    kt_output_free(&output);
    kt_recording_free(recording);
    return has_succeeded;
}

/* Replaces the SVG in `output` with the content of its metadata element. */
static void extract_viewer_data(kt_output *output) {
    const char *start = strchr(strstr(kt_output_get_string(output), "<metadata"), '>') + 1;
    size_t size = strcspn(start, "<");
    memmove(output->start, start, size);
    output->cursor = output->start + size;
}

static bool write_tree_formats(kt_output *output, const kt_tree_report *report,
                               const kt_tree_list *list, size_t variant, kt_error *error) {
    kt_tree_report_write_text((kt_styled_output){.output = output}, report, &(kt_tree_filter){},
                              list, 1 + variant % 100);
    if (!check_output(output, false, error))
        return false;
    kt_tree_report_write_json(output, report, list);
    if (!check_output(output, true, error))
        return false;
    kt_flame_options options = kt_flame_get_default_options();
    options.palette = (kt_palette)(variant % (KT_PALETTE_BRANCH + 1));
    options.is_icicle = variant % 2;
    options.min_width = variant % 3 ? 0.1 : 100;
    if (!kt_flame_write_svg(output, report, &options, error))
        return false;
    extract_viewer_data(output);
    return check_output(output, true, error) &&
           kt_html_write_profile(output, report->tree, error) && check_output(output, false, error);
}

bool run_tree_writers(const kt_tree *tree, size_t variant, kt_error *error) {
    kt_findings findings;
    kt_tree_list list = {};
    kt_output output;
    kt_output_init(&output);
    bool has_succeeded =
        kt_tree_compute_findings(tree, &findings, error) &&
        kt_tree_list_nodes(tree, &(kt_tree_filter){}, &list, error) &&
        write_tree_formats(&output, &(kt_tree_report){.tree = tree, .findings = &findings}, &list,
                           variant, error);
    kt_output_free(&output);
    kt_tree_list_free(&list);
    kt_findings_free(&findings);
    return has_succeeded;
}

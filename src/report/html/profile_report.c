#include "calltree/call_tree.h"
#include "calltree/findings.h"
#include "render/styled_output.h"
#include "report/flame/caption.h"
#include "report/html/call_data.h"
#include "report/html/document.h"
#include "report/html/single_report.h"
#include "report/tree/finding_format.h"
#include "report/tree/weight_format.h"

static void add_header(kt_html_document *document, const kt_tree_report *report) {
    kt_output *text = &document->text_buffer;
    kt_output_write_string(text, kt_get_file_name(report->tree->inputs[KT_TREE_AFTER].name));
    kt_html_document_flush_title(document);
    kt_format_tree_input(text, report->tree, KT_TREE_AFTER);
    kt_html_document_flush_subtitle(document);
    if (kt_tree_report_get_finding(report, KT_FINDING_HOT_FUNCTION))
        kt_flame_format_finding(text, report, KT_FINDING_HOT_FUNCTION);
    else
        kt_output_write_string(text, "Every weight is 0");
    kt_output_write_char(text, '.');
    kt_html_document_flush_headline(document, KT_TEXT_STYLE_PLAIN);
}

bool kt_html_write_profile(kt_output *output, const kt_tree *tree, kt_error *error) {
    kt_findings findings;
    if (!kt_tree_compute_findings(tree, &findings, error))
        return false;
    kt_html_document document;
    kt_html_document_init(&document);
    add_header(&document, &(kt_tree_report){.tree = tree, .findings = &findings});
    kt_findings_free(&findings);
    kt_html_add_flame_graph(&document, tree);
    kt_html_add_function_table(&document, tree);
    bool has_succeeded = kt_html_document_write(&document, output, error);
    kt_html_document_free(&document);
    return has_succeeded;
}

/* Any bytes as folded stacks, through the tree to its text, its JSON and its SVG. The input's size
 * chooses the options, so that a file of stacks is a seed as it stands. */
#include "analysis/call_tree_builder.h"
#include "calltree/transform.h"
#include "report/flame/svg_writer.h"
#include "report/tree/writers.h"
#include "support/memory_input.h"
#include "support/run_operations.h"

#include <math.h>

static void require(bool holds) {
    if (!holds)
        abort();
}

/* UTF-8 with no control character but a line end. */
static void require_text(kt_output *out) {
    kt_text text = kt_output_get_text(out);
    for (size_t at = 0; at < text.size;) {
        int32_t code;
        size_t size = kt_text_decode_code_point((kt_text){text.data + at, text.size - at}, &code);
        require(code == '\n' || !kt_code_point_is_control(code));
        require(code != 0xFFFD || (size == 3 && text.data[at] == '\xEF'));
        at += size;
    }
}

static size_t count_of(kt_output *out, const char *part) {
    size_t count = 0;
    for (const char *at = kt_output_get_string(out); (at = strchr(at, *part)); at++)
        count += !strncmp(at, part, strlen(part));
    return count;
}

static void draw(const kt_tree_report *view, size_t choice, kt_output *out) {
    kt_flame_options style = {.width = 1200,
                              .row_height = 18,
                              .min_width = choice & 1 ? 0 : 20,
                              .is_icicle = choice & 2,
                              .is_inverted = choice & 2,
                              .palette = (kt_palette)(choice % (KT_PALETTE_BRANCH + 1))};
    require(kt_flame_write_svg(out, view, &style));
    require(count_of(out, "<script") == 1 && count_of(out, "]]>") == 2);
    require(count_of(out, "<title>") == count_of(out, "</text></g>"));
}

static void report(const kt_tree *tree, size_t choice) {
    kt_findings findings;
    kt_tree_list list;
    kt_tree_filter cut = {.max_depth = choice % 5};
    kt_tree_report view = {tree, &findings, choice & 4 ? "bytes" : "samples"};
    kt_output out;
    kt_output_init(&out);
    require(kt_tree_compute_findings(tree, &findings) && kt_tree_list_nodes(tree, &cut, &list));
    require(list.nodes.count + list.omitted_count == tree->nodes.count);
    draw(&view, choice, &out);
    kt_tree_report_write_text((kt_styled_output){&out, false}, &view, &cut, &list);
    kt_tree_report_write_json(&out, &view, &list);
    require_text(&out);
    kt_output_free(&out);
    free(list.nodes.items);
    kt_findings_free(&findings);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    kt_tree_transform shape = {.should_reverse = size & 1,
                               .should_strip_hex = size & 2,
                               .should_normalize = size & 4,
                               .root_path = size % 7 ? nullptr : "a;b",
                               .focus_name = size % 11 ? nullptr : "a"};
    kt_input_file source = source_of((kt_text){(const char *)bytes, size});
    kt_error error = {};
    kt_tree tree;
    if (kt_tree_init(&tree, &error) &&
        kt_tree_read_folded(&tree, KT_TREE_AFTER, "in", &source, nullptr, true) &&
        kt_tree_finalize(&tree, &shape)) {
        double whole = tree.inputs[KT_TREE_AFTER].unfiltered_weight;
        double total = kt_tree_get_total(&tree, KT_TREE_AFTER, KT_TREE_ROOT);
        require(shape.root_path || shape.focus_name || fabs(total - whole) <= whole * 1e-9);
        report(&tree, size / 8);
    } else {
        require(error.status != KT_OK && *error.message);
    }
    kt_tree_free(&tree);
    kt_input_file_close(&source);
    return 0;
}

#include "support/profile_checks.h"

#include "calltree/call_tree.h"
#include "calltree/findings.h"
#include "calltree/function_table.h"
#include "calltree/transform.h"
#include "calltree/traversal.h"
#include "calltree/weights.h"
#include "export/profile.h"
#include "import/detect.h"
#include "import/profile/formats.h"
#include "support/memory_input.h"

static void assert_or_abort(bool condition) {
    if (!condition)
        abort();
}

static bool is_close(double actual, double expected) {
    return fabs(actual - expected) <= expected * 1e-9;
}

static double sum_self_weights(const kt_tree *tree) {
    double sum = 0;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        double weight = kt_tree_get_cost(tree, KT_TREE_AFTER, i).weight.self;
        assert_or_abort(isfinite(weight) && weight >= 0);
        sum += weight;
    }
    return sum;
}

/* The pprof export may convert the weights of `tree` to nanoseconds. */
static void check_exports(kt_tree *tree) {
    kt_error error;
    kt_output output;
    kt_output_init(&output);
    assert_or_abort(kt_tree_export_speedscope(tree, &output, &error));
    assert_or_abort(kt_tree_export_pprof(tree, &output, &error) || error.status == KT_ERR_FORMAT);
    kt_output_clear(&output);
    double total = sum_self_weights(tree);
    assert_or_abort(kt_tree_export_folded(tree, &output, &error));
    kt_tree copy;
    if (import_from_memory(&copy, &kt_folded_importer, kt_output_get_text(&output), nullptr,
                           &error))
        assert_or_abort(copy.side_count == 1 && is_close(sum_self_weights(&copy), total));
    else
        assert_or_abort(total == 0 || error.status == KT_ERR_LIMIT);
    kt_tree_free(&copy);
    kt_output_free(&output);
}

static void check_analysis(kt_tree *tree, size_t variant, double total) {
    kt_tree_transform transform = {.should_reverse = variant & 1,
                                   .should_strip_hex = variant & 2,
                                   .should_normalize = variant & 4,
                                   .root_path = variant % 7 ? nullptr : "a;b",
                                   .focus_name = variant % 11 ? nullptr : "main"};
    kt_error error;
    if (!kt_tree_finalize(tree, &transform, &error)) {
        assert_or_abort(error.status == KT_ERR_NOT_FOUND || error.status == KT_ERR_LIMIT);
        return;
    }
    if (!transform.root_path && !transform.focus_name)
        assert_or_abort(is_close(kt_tree_get_total(tree, KT_TREE_AFTER, KT_TREE_ROOT), total));
    kt_findings findings;
    kt_tree_list list;
    kt_function_table table;
    assert_or_abort(kt_tree_compute_findings(tree, &findings, &error));
    assert_or_abort(
        kt_tree_list_nodes(tree, &(kt_tree_filter){.max_depth = variant % 5}, &list, &error));
    assert_or_abort(list.nodes.count + list.omitted_count == tree->nodes.count);
    assert_or_abort(kt_tree_compute_function_table(tree, KT_TREE_AFTER, &table, &error));
    KT_VECTOR_FREE(table);
    kt_tree_list_free(&list);
    kt_findings_free(&findings);
}

bool check_profile_invariants(const kt_importer *importer, kt_text content) {
    size_t variant = content.size;
    kt_profile_options options = {.sample_type = variant % 13 ? nullptr : "time",
                                  .should_include_pid = variant & 8,
                                  .should_include_tid = variant & 16,
                                  .should_annotate_kernel = variant & 32,
                                  .should_annotate_jit = variant & 32,
                                  .should_include_addresses = variant & 64};
    kt_detect_format(content);
    kt_error error = {};
    kt_tree tree;
    bool is_accepted = import_from_memory(&tree, importer, content, &options, &error);
    if (is_accepted) {
        check_exports(&tree);
        check_analysis(&tree, variant, sum_self_weights(&tree));
    } else {
        assert_or_abort(error.status != KT_OK && !strncmp(error.message, "in: ", 4));
    }
    kt_tree_free(&tree);
    return is_accepted;
}

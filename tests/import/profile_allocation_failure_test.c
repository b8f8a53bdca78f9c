#include "analysis/public_call_tree.h"
#include "calltree/call_tree.h"
#include "calltree/findings.h"
#include "export/profile.h"
#include "kuitrace/call_tree.h"
#include "support/allocation_failure.h"
#include "support/assertions.h"

static const char *const paths[] = {"testdata/folded/compiler.folded",
                                    "testdata/profiles/bpftrace/edge-cases.bpftrace",
                                    "testdata/profiles/cpuprofile/edge-cases.cpuprofile",
                                    "testdata/profiles/dtrace/edge-cases.dtrace",
                                    "testdata/profiles/heapprofile/edge-cases.heapprofile",
                                    "testdata/profiles/jstack/edge-cases.jstack",
                                    "testdata/profiles/perf_script/edge-cases.perf",
                                    "testdata/profiles/pprof/go-block.pb",
                                    "testdata/profiles/pprof_raw/edge-cases.txt",
                                    "testdata/profiles/speedscope/edge-cases.speedscope.json",
                                    "testdata/profiles/systemtap/edge-cases.stap"};

static const kt_open_options single_thread = {.struct_size = sizeof single_thread,
                                              .thread_count = 1};

static bool continue_visit(void *, const kt_call_tree_entry *) {
    return true;
}

static bool analyze_tree(kt_call_tree *tree, kt_error *error) {
    kt_findings findings;
    if (!kt_call_tree_finalize(tree, error) ||
        !kt_tree_compute_findings(&tree->tree, &findings, error))
        return false;
    kt_findings_free(&findings);
    return kt_call_tree_visit_nodes(tree, continue_visit, nullptr, error) &&
           kt_call_tree_visit_functions(tree, continue_visit, nullptr, error);
}

static bool export_tree(kt_tree *tree, kt_error *error) {
    kt_output output;
    kt_output_init(&output);
    bool is_written = kt_tree_export_pprof(tree, &output, error) &&
                      kt_tree_export_speedscope(tree, &output, error) &&
                      kt_tree_export_folded(tree, &output, error) &&
                      kt_output_check(&output, error);
    kt_output_free(&output);
    return is_written;
}

/* Variant 0 exports, 1 builds a flame chart, and 2 compares the file with itself, reversed. */
static bool run_variant(const char *path, size_t variant, kt_error *error) {
    kt_call_tree_options options = {.struct_size = sizeof options,
                                    .should_strip_hex = true,
                                    .is_flame_chart = variant == 1,
                                    .should_reverse = variant == 2};
    kt_call_tree *tree = kt_call_tree_create(&options, error);
    bool is_complete = tree != nullptr;
    for (int side = variant == 2; is_complete && side >= 0; side--)
        is_complete = kt_call_tree_add_file(tree, (kt_call_tree_side)side, path, &single_thread,
                                            nullptr, error);
    if (is_complete)
        is_complete = variant ? analyze_tree(tree, error) : export_tree(&tree->tree, error);
    kt_call_tree_free(tree);
    return is_complete;
}

TEST(test_profile_operations_report_allocation_failures) {
    for (size_t i = 0; i < KT_ARRAY_LENGTH(paths); i++)
        assert_allocation_failures_reported(run_variant, 3, paths[i], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_profile_operations_report_allocation_failures)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

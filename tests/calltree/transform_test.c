/* Random stacks of one-letter names, compared with a model that transforms each stack as a string.
 */
#include "base/random.h"
#include "calltree/call_tree.h"
#include "calltree/findings.h"
#include "calltree/function_table.h"
#include "calltree/transform.h"
#include "calltree/traversal.h"
#include "calltree/weights.h"
#include "support/assertions.h"

static constexpr size_t STACK_COUNT = 60;
static constexpr size_t MAX_DEPTH = 7;
static constexpr int TRIAL_COUNT = 320;

typedef struct model_stack {
    char names[MAX_DEPTH + 1];
    char path[MAX_DEPTH + 1]; /* After the transform; empty if the stack is dropped. */
    uint64_t weights[KT_TREE_SIDE_COUNT];
} model_stack;

typedef struct test_case {
    kt_tree_transform transform;
    model_stack stacks[STACK_COUNT];
    kt_tree tree;
} test_case;

/* The root path is always "a;b". */
static void transform_stack(model_stack *stack, const kt_tree_transform *transform) {
    const char *names = stack->names;
    if (transform->root_path)
        names = strncmp(names, "ab", 2) ? "" : names + 1;
    size_t size = strlen(names);
    const char *focus = transform->focus_name ? strrchr(names, *transform->focus_name) : nullptr;
    if (transform->focus_name && !focus) {
        size = 0;
    } else if (focus && transform->should_reverse) {
        size = (size_t)(focus - names) + 1;
    } else if (focus) {
        names = focus;
        size = strlen(focus);
    }
    for (size_t i = 0; i < size; i++)
        stack->path[i] = names[transform->should_reverse ? size - 1 - i : i];
}

/* Returns the leaf node of the one-letter `names`. */
static uint32_t insert_stack(kt_tree *tree, const char *names) {
    kt_error error;
    uint32_t node_index = KT_TREE_ROOT;
    for (; *names; names++) {
        kt_text name = {names, 1};
        uint32_t label_index = kt_tree_intern_label(tree, name, KT_TEXT(""), &error);
        node_index = kt_tree_get_or_add_child(tree, node_index, label_index, &error);
        require(node_index != KT_NONE);
    }
    return node_index;
}

static void init_tree(kt_tree *tree, size_t side_count) {
    kt_error error;
    require(kt_tree_init(tree, &error));
    for (kt_tree_side side = 0; side < side_count; side++)
        require(kt_tree_add_input(tree, side, &(kt_tree_input){.name = "in"}, &error));
}

static void run_trials(void (*check_case)(const test_case *)) {
    kt_random random = {7};
    for (int trial = 0; trial < TRIAL_COUNT; trial++) {
        test_case test = {.transform = {.root_path = trial & 1 ? "a;b" : nullptr,
                                        .focus_name = trial & 2 ? "c" : nullptr,
                                        .should_reverse = trial & 4}};
        init_tree(&test.tree, KT_TREE_SIDE_COUNT);
        for (model_stack *stack = test.stacks; stack < test.stacks + STACK_COUNT; stack++) {
            for (size_t i = 0, depth = kt_random_next_in_range(&random, 1, MAX_DEPTH); i < depth;
                 i++)
                stack->names[i] = (char)kt_random_next_in_range(&random, 'a', 'c');
            transform_stack(stack, &test.transform);
            uint32_t node_index = insert_stack(&test.tree, stack->names);
            for (size_t side = 0; side < KT_TREE_SIDE_COUNT; side++) {
                stack->weights[side] = kt_random_next_in_range(&random, side, 8 + side);
                kt_tree_add_sample(&test.tree, side, node_index, (double)stack->weights[side]);
            }
        }
        /* Has no weight, and gives the root path and the focus a match. */
        insert_stack(&test.tree, "abc");
        kt_error error;
        require(kt_tree_finalize(&test.tree, &test.transform, &error));
        check_case(&test);
        kt_tree_free(&test.tree);
    }
}

/* Returns the weight of the model's stacks that start with `path`. */
static uint64_t sum_total_weights(const test_case *test, size_t side, const char *path) {
    uint64_t sum = 0;
    for (const model_stack *stack = test->stacks; stack < test->stacks + STACK_COUNT; stack++)
        if (*stack->path && !strncmp(stack->path, path, strlen(path)))
            sum += stack->weights[side];
    return sum;
}

/* Returns the self weight of the stacks that are transformed to `path`. Reversing a focus also
 * moves the weight of its callees there. */
static uint64_t sum_self_weights(const test_case *test, size_t side, const char *path) {
    uint64_t sum = 0;
    for (const model_stack *stack = test->stacks; stack < test->stacks + STACK_COUNT; stack++)
        if (*stack->path && !strcmp(stack->path, path) &&
            (!test->tree.is_reversed || stack->names[strlen(stack->names) - 1] == *path))
            sum += stack->weights[side];
    return sum;
}

static void check_nodes(const test_case *test) {
    const kt_tree *tree = &test->tree;
    kt_error error;
    kt_tree_list list;
    require(kt_tree_list_nodes(tree, &(kt_tree_filter){.is_sorted_by_name = true}, &list, &error));
    assert_int_equal(list.nodes.count, tree->nodes.count);
    char path[MAX_DEPTH + 1] = "", previous_path[MAX_DEPTH + 1] = "";
    for (size_t i = 0; i < list.nodes.count; i++) {
        uint32_t node_index = list.nodes.items[i];
        if (i) {
            memcpy(path + tree->nodes.items[node_index].depth - 1,
                   kt_tree_get_name(tree, node_index).data, 2);
            assert_true(strcmp(previous_path, path) < 0);
            memcpy(previous_path, path, sizeof path);
        }
        for (size_t side = 0; side < KT_TREE_SIDE_COUNT; side++) {
            assert_int_equal(kt_tree_get_total(tree, side, node_index),
                             sum_total_weights(test, side, path));
            if (!tree->is_reversed)
                assert_int_equal(kt_tree_get_self(tree, side, node_index),
                                 sum_self_weights(test, side, path));
        }
    }
    kt_tree_list_free(&list);
}

TEST(test_transform_matches_model) {
    run_trials(check_nodes);
}

static void check_function_table(const test_case *test) {
    kt_error error;
    kt_function_table table;
    require(kt_tree_compute_function_table(&test->tree, KT_TREE_AFTER, &table, &error));
    for (size_t i = 1; i < table.count; i++) {
        char name = *kt_tree_get_label_name(&test->tree, table.items[i].label_index).data;
        uint64_t total = 0, self = 0;
        for (const model_stack *stack = test->stacks; stack < test->stacks + STACK_COUNT; stack++) {
            if (!strchr(stack->path, name))
                continue;
            total += stack->weights[KT_TREE_AFTER];
            self +=
                stack->names[strlen(stack->names) - 1] == name ? stack->weights[KT_TREE_AFTER] : 0;
        }
        assert_int_equal(table.items[i].total, total);
        if (!test->transform.should_reverse || !test->transform.focus_name)
            assert_int_equal(table.items[i].self, self);
    }
    KT_VECTOR_FREE(table);
}

TEST(test_function_table_counts_recursion_once) {
    run_trials(check_function_table);
}

/* Returns the model's weight for exactly the stack of `finding`. */
static int64_t get_model_weight(const test_case *test, size_t side, const kt_finding *finding) {
    char path[MAX_DEPTH + 1] = "";
    for (size_t i = 0, count = finding->stack.count; i < count; i++)
        path[test->tree.is_reversed ? count - 1 - i : i] =
            *kt_tree_get_name(&test->tree, finding->stack.items[i]).data;
    return (int64_t)sum_self_weights(test, side, path);
}

static void check_findings(const test_case *test) {
    kt_error error;
    kt_findings findings;
    kt_function_table table;
    require(kt_tree_compute_findings(&test->tree, &findings, &error));
    require(kt_tree_compute_function_table(&test->tree, KT_TREE_AFTER, &table, &error));
    uint64_t max_stack_weight = 0;
    for (const model_stack *stack = test->stacks; stack < test->stacks + STACK_COUNT; stack++)
        max_stack_weight =
            kt_max(max_stack_weight, sum_self_weights(test, KT_TREE_AFTER, stack->path));
    uint64_t max_self_weight = 0;
    for (size_t i = 0; i < table.count; i++)
        max_self_weight = kt_max(max_self_weight, (uint64_t)table.items[i].self);
    assert_int_equal(findings.hotspot.weight, max_stack_weight);
    assert_int_equal(get_model_weight(test, KT_TREE_AFTER, &findings.hotspot), max_stack_weight);
    assert_int_equal(findings.hot_function.weight, max_self_weight);
    assert_int_equal(findings.hot_function.stack_weight,
                     get_model_weight(test, KT_TREE_AFTER, &findings.hot_function));
    assert_int_equal(findings.regression.stack_weight,
                     get_model_weight(test, KT_TREE_AFTER, &findings.regression) -
                         get_model_weight(test, KT_TREE_BEFORE, &findings.regression));
    KT_VECTOR_FREE(table);
    kt_findings_free(&findings);
}

TEST(test_findings_name_stacks_with_the_reported_weight) {
    run_trials(check_findings);
}

TEST(test_flame_chart_merges_only_consecutive_samples) {
    kt_tree tree;
    init_tree(&tree, 1);
    tree.is_flame_chart = true;
    static const char *const stacks[] = {"ab", "ab", "a", "ab", "c", "ab"};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(stacks); i++)
        kt_tree_add_sample(&tree, KT_TREE_AFTER, insert_stack(&tree, stacks[i]), 10);
    kt_error error;
    require(kt_tree_finalize(&tree, &(kt_tree_transform){}, &error));
    static const struct {
        const char *name;
        int start, total;
    } expected[] = {{"all", 0, 60}, {"a", 0, 40},  {"b", 0, 20}, {"b", 30, 10},
                    {"c", 40, 10},  {"a", 50, 10}, {"b", 50, 10}};
    require(tree.nodes.count == KT_ARRAY_LENGTH(expected));
    for (size_t i = 0; i < tree.nodes.count; i++) {
        assert_text(kt_tree_get_name(&tree, i), expected[i].name);
        assert_int_equal(tree.start_weights.items[i], expected[i].start);
        assert_int_equal(kt_tree_get_total(&tree, KT_TREE_AFTER, i), expected[i].total);
    }
    kt_tree_free(&tree);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_transform_matches_model),
        cmocka_unit_test(test_function_table_counts_recursion_once),
        cmocka_unit_test(test_findings_name_stacks_with_the_reported_weight),
        cmocka_unit_test(test_flame_chart_merges_only_consecutive_samples)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

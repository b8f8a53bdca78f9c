#include "calltree/similar_names.h"

#include "base/c_locale.h"
#include "base/memory.h"

static constexpr size_t MAX_SUGGESTION_COUNT = 3;
static constexpr size_t MAX_PATTERN_SIZE = 64; /* A longer name is matched by this prefix. */
static constexpr size_t MAX_QUOTED_SIZE = 200;

typedef struct suggestion {
    kt_text name;
    size_t distance;
    bool is_whole_name; /* The name is no longer than the matched substring can be. */
    double weight;
} suggestion;

static char fold_ascii_case(char character) {
    return character >= 'A' && character <= 'Z' ? (char)(character - 'A' + 'a') : character;
}

static bool equals_ignoring_case(char left, char right) {
    return fold_ascii_case(left) == fold_ascii_case(right);
}

/* Sellers' algorithm: the minimum edit distance between `pattern` and any substring of `text`. The
 * transposition of two adjacent characters is one edit, which requires the last three columns. */
static size_t compute_substring_distance(kt_text pattern, kt_text text) {
    size_t columns[3][MAX_PATTERN_SIZE + 1] = {}, min_distance = pattern.size;
    for (size_t i = 0; i <= pattern.size; i++)
        columns[0][i] = i;
    for (size_t offset = 0; offset < text.size && min_distance; offset++) {
        size_t *current = columns[(offset + 1) % 3];
        const size_t *previous = columns[offset % 3], *second_previous = columns[(offset + 2) % 3];
        for (size_t i = 1; i <= pattern.size; i++) {
            bool is_equal = equals_ignoring_case(pattern.data[i - 1], text.data[offset]);
            current[i] =
                kt_min(previous[i - 1] + !is_equal, kt_min(previous[i], current[i - 1]) + 1);
            if (i > 1 && offset && equals_ignoring_case(pattern.data[i - 2], text.data[offset]) &&
                equals_ignoring_case(pattern.data[i - 1], text.data[offset - 1]))
                current[i] = kt_min(current[i], second_previous[i - 2] + 1);
        }
        min_distance = kt_min(min_distance, current[pattern.size]);
    }
    return min_distance;
}

/* Orders by distance, then whole names first, then by decreasing weight, then by name. */
static bool is_better_suggestion(const suggestion *left, const suggestion *right) {
    if (left->distance != right->distance)
        return left->distance < right->distance;
    if (left->is_whole_name != right->is_whole_name)
        return left->is_whole_name;
    if (left->weight != right->weight)
        return left->weight > right->weight;
    return kt_text_compare(left->name, right->name) < 0;
}

/* Fills `suggestions` in order, and returns their count. `weights` is indexed by name, and is 0
 * for a name that no node has. */
static size_t select_suggestions(const kt_tree *tree, const double *weights, kt_text pattern,
                                 suggestion suggestions[static MAX_SUGGESTION_COUNT + 1]) {
    size_t count = 0;
    for (size_t name_index = 0; name_index < tree->strings.count; name_index++) {
        if (weights[name_index] == 0)
            continue;
        kt_text name = kt_string_table_get(&tree->strings, name_index);
        size_t distance = compute_substring_distance(pattern, name);
        suggestion candidate = {name, distance, name.size <= pattern.size + distance,
                                weights[name_index]};
        if (candidate.distance > pattern.size / 3)
            continue;
        size_t index = count;
        for (; index && is_better_suggestion(&candidate, &suggestions[index - 1]); index--)
            suggestions[index] = suggestions[index - 1];
        suggestions[index] = candidate;
        count = kt_min(count + 1, MAX_SUGGESTION_COUNT);
    }
    return count;
}

bool kt_tree_fail_unknown_name(const kt_tree *tree, const char *name, kt_error *error) {
    double *weights = kt_allocate(tree->strings.count, sizeof *weights, error);
    if (!weights)
        return false;
    /* Each node adds at least 1, so that a function without self weight is a candidate too. */
    for (size_t i = 1; i < tree->nodes.count; i++)
        weights[kt_tree_get_label(tree, i).name_index] +=
            1 + kt_tree_get_cost(tree, KT_TREE_AFTER, i).weight.self;
    suggestion suggestions[MAX_SUGGESTION_COUNT + 1];
    size_t count = select_suggestions(
        tree, weights, (kt_text){name, kt_min(strlen(name), MAX_PATTERN_SIZE)}, suggestions);
    free(weights);

    char list[MAX_SUGGESTION_COUNT * (MAX_QUOTED_SIZE + 32)] = "";
    size_t list_size = 0;
    for (size_t i = 0; i < count; i++) {
        kt_text text = suggestions[i].name;
        list_size +=
            kt_snprintf(list + list_size, sizeof list - list_size, "%s'%.*s%s'",
                        i ? ", " : "; similar names: ", (int)kt_min(text.size, MAX_QUOTED_SIZE),
                        text.data, text.size > MAX_QUOTED_SIZE ? "..." : "");
    }
    return kt_fail(error, KT_ERR_NOT_FOUND, "%s: no call is named '%s'%s", tree->input_name, name,
                   list);
}

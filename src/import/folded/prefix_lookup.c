/* Longest-prefix matching in a hashed trie. The tree's children are keyed by the hash of their
 * whole path, so the hashes of a line are probed from the longest prefix to the shortest. A hit is
 * verified by comparing the names from that node up to the root.
 *
 * Descending from the root costs a dependent cache miss per name. Here each stage (probe, then each
 * level of verification) runs for a batch of lines before the next, so their misses overlap. This
 * matters for unsorted input; a sorted line continues from the previous one instead. */
#include "import/folded/prefix_lookup.h"

/* Most matches end within this many segments of the leaf. */
static constexpr size_t PREFETCHED_SEGMENT_COUNT = 8;

/* The verification of one candidate, from its node towards the root. */
typedef struct match_cursor {
    kt_text unverified_path;
    kt_text expected_name; /* Of the last name in `unverified_path`. */
    uint32_t node_index;   /* The node for the name before that. */
    kt_prefix_match *match;
} match_cursor;

/* Returns the deepest node whose key is the path hash of a prefix of `line`, or KT_NONE in
 * `node_index`. Ignores prefixes that extend the one shared with the previous line by at most
 * shared_count / 4 segments: verification would cost more than it saves. */
static kt_prefix_match find_prefix_candidate(const kt_tree *tree, const kt_tokenized_chunk *chunk,
                                             const kt_folded_line *line) {
    uint32_t min_end_index = line->first_segment_index + line->shared_count / 4;
    for (uint32_t end_index = line->end_segment_index; end_index > min_end_index; end_index--) {
        uint32_t node_index =
            kt_hash_map_get(&tree->child_by_key, chunk->segments.items[end_index - 1].path_hash);
        if (node_index != KT_NONE)
            return (kt_prefix_match){node_index, end_index};
    }
    return (kt_prefix_match){KT_NONE, line->first_segment_index};
}

/* Cancels the match unless the path ends in the expected name. Returns whether more names remain to
 * be verified. */
static bool verify_name(match_cursor *cursor) {
    kt_text path = cursor->unverified_path, name = cursor->expected_name;
    size_t offset = path.size - name.size;
    bool is_first_name = cursor->node_index == KT_TREE_ROOT;
    bool is_equal = name.size <= path.size && !memcmp(path.data + offset, name.data, name.size) &&
                    (is_first_name ? !offset : offset && path.data[offset - 1] == ';');
    if (!is_equal)
        cursor->match->node_index = KT_NONE;
    cursor->unverified_path.size = offset - 1;
    return is_equal && !is_first_name;
}

static void verify_candidates(const kt_tree *tree, match_cursor *cursors, size_t cursor_count) {
    while (cursor_count) {
        for (match_cursor *cursor = cursors; cursor < cursors + cursor_count; cursor++) {
            cursor->expected_name = kt_tree_get_name(tree, cursor->node_index);
            cursor->node_index = tree->nodes.items[cursor->node_index].parent_index;
            kt_text_prefetch(cursor->expected_name);
            __builtin_prefetch(&tree->nodes.items[cursor->node_index]);
        }
        for (size_t i = cursor_count; i--;)
            if (!verify_name(&cursors[i]))
                cursors[i] = cursors[--cursor_count];
    }
}

void kt_folded_find_prefixes(const kt_tree *tree, const kt_tokenized_chunk *chunk,
                             kt_folded_line *lines, size_t line_count) {
    const kt_path_segment *segments = chunk->segments.items;
    for (const kt_folded_line *line = lines; line < lines + line_count; line++) {
        size_t first_index =
            kt_max(line->first_segment_index,
                   kt_subtract_saturating(line->end_segment_index, PREFETCHED_SEGMENT_COUNT));
        for (size_t i = first_index; i < line->end_segment_index; i++)
            kt_hash_map_prefetch(&tree->child_by_key, segments[i].path_hash);
    }
    match_cursor cursors[KT_FOLDED_BATCH_SIZE];
    size_t cursor_count = 0;
    for (kt_folded_line *line = lines; line < lines + line_count; line++) {
        kt_prefix_match match = line->prefix_match = find_prefix_candidate(tree, chunk, line);
        if (match.node_index == KT_NONE)
            continue;
        __builtin_prefetch(&tree->nodes.items[match.node_index]);
        kt_text path = {line->stack.names.data,
                        segments[match.next_segment_index - 1].next_name_offset - 1};
        cursors[cursor_count++] =
            (match_cursor){path, .node_index = match.node_index, .match = &line->prefix_match};
    }
    verify_candidates(tree, cursors, cursor_count);
}

/* The prefetch functions are KT_INLINE because GCC otherwise removes their calls as pure. */
#include "import/folded/inserter.h"

#include "calltree/call_tree.h"
#include "import/folded/prefix_lookup.h"
#include "import/profile/line_reader.h"

static constexpr size_t MAX_PREFETCHED_NAME_COUNT = 16 * KT_FOLDED_BATCH_SIZE;
static constexpr size_t PREFETCHED_NODE_DISTANCE = 3;
static constexpr size_t CACHE_LINE_SIZE = 64;

/* Returns the child of `parent_index` for one segment of `line`, or KT_NONE on failure. */
static uint32_t insert_segment(kt_tree *tree, const kt_tokenized_chunk *chunk,
                               const kt_folded_line *line, uint32_t segment_index,
                               uint32_t parent_index, kt_error *error) {
    uint32_t name_index = kt_string_table_intern_hashed(
        &tree->strings, kt_tokenized_chunk_get_name(chunk, line, segment_index),
        kt_tokenized_chunk_get_name_hash(chunk, segment_index));
    uint32_t label_index = kt_tree_intern_name_label(tree, name_index, error);
    if (!tree->has_custom_keys)
        return kt_tree_get_or_add_child(tree, parent_index, label_index, error);
    return kt_tree_get_or_add_keyed_child(tree, parent_index, label_index,
                                          chunk->segments.items[segment_index].path_hash, error);
}

/* Returns the leaf node of `line`, or KT_NONE on failure. A line without a prefix match continues
 * from the path that it shares with the previous line, whose leaf is `previous_index`. */
static uint32_t insert_path(kt_tree *tree, const kt_tokenized_chunk *chunk,
                            const kt_folded_line *line, uint32_t previous_index, kt_error *error) {
    uint32_t node_index = line->prefix_match.node_index;
    uint32_t segment_index = line->prefix_match.next_segment_index;
    if (node_index == KT_NONE) {
        node_index = previous_index;
        segment_index = line->first_segment_index;
        while (tree->nodes.items[node_index].depth > line->shared_count)
            node_index = tree->nodes.items[node_index].parent_index;
    }
    for (; segment_index < line->end_segment_index && node_index != KT_NONE; segment_index++)
        node_index = insert_segment(tree, chunk, line, segment_index, node_index, error);
    return node_index;
}

/* The nodes directly after a match are often the next ones on the line's path. */
KT_INLINE void prefetch_match(const kt_tree *tree, const kt_tokenized_chunk *chunk,
                              const kt_folded_line *line) {
    kt_prefix_match match = line->prefix_match;
    for (size_t i = match.next_segment_index - 1; i < line->end_segment_index;
         i += CACHE_LINE_SIZE / sizeof(kt_path_segment))
        __builtin_prefetch(&chunk->segments.items[i]);
    __builtin_prefetch(&chunk->segments.items[line->end_segment_index - 1]);
    if (match.node_index == KT_NONE)
        return;
    kt_tree_prefetch_node(tree, match.node_index);
    kt_tree_prefetch_node(tree,
                          kt_min(match.node_index + PREFETCHED_NODE_DISTANCE, tree->nodes.count));
}

/* Prefetches the key and the text of the part of `line` after its match. */
KT_INLINE void prefetch_suffix(const kt_tree *tree, const kt_tokenized_chunk *chunk,
                               const kt_folded_line *line) {
    if (line->prefix_match.next_segment_index == line->end_segment_index)
        return;
    const kt_path_segment *segment = &chunk->segments.items[line->prefix_match.next_segment_index];
    kt_text names = line->stack.names;
    kt_hash_map_prefetch(&tree->child_by_key, segment->path_hash);
    for (size_t offset = chunk->segments.items[segment->parent_index].next_name_offset;
         offset < names.size; offset += CACHE_LINE_SIZE)
        __builtin_prefetch(names.data + offset);
    __builtin_prefetch(names.data + names.size);
}

/* Uses two loops, because a branch misprediction in the first would serialize the cache misses of
 * the second. */
KT_INLINE void prefetch_labels(const kt_tree *tree, const uint64_t *hashes, size_t hash_count) {
    uint32_t name_indexes[MAX_PREFETCHED_NAME_COUNT];
    size_t name_count = 0;
    for (size_t i = 0; i < hash_count; i++) {
        name_indexes[name_count] = kt_hash_map_get(&tree->strings.index_by_hash, hashes[i]);
        name_count += name_indexes[name_count] < tree->label_by_name.count;
    }
    for (size_t i = 0; i < name_count; i++) {
        kt_text_prefetch(kt_string_table_get(&tree->strings, name_indexes[i]));
        __builtin_prefetch(&tree->label_by_name.items[name_indexes[i]]);
    }
}

/* Prefetches what inserting `lines` will read, in stages, so that the cache misses overlap. */
KT_INLINE void prefetch_batch(const kt_tree *tree, const kt_tokenized_chunk *chunk,
                              const kt_folded_line *lines, size_t line_count) {
    uint64_t hashes[MAX_PREFETCHED_NAME_COUNT];
    size_t hash_count = 0;
    for (const kt_folded_line *line = lines; line < lines + line_count; line++)
        prefetch_match(tree, chunk, line);
    for (const kt_folded_line *line = lines; line < lines + line_count; line++) {
        prefetch_suffix(tree, chunk, line);
        for (uint32_t i = line->prefix_match.next_segment_index;
             i < line->end_segment_index && hash_count < MAX_PREFETCHED_NAME_COUNT; i++) {
            hashes[hash_count] = kt_tokenized_chunk_get_name_hash(chunk, i);
            kt_hash_map_prefetch(&tree->strings.index_by_hash, hashes[hash_count++]);
        }
    }
    prefetch_labels(tree, hashes, hash_count);
}

bool kt_folded_insert_lines(kt_profile_builder *builder, kt_tokenized_chunk *chunk,
                            uint64_t preceding_line_count, kt_error *error) {
    kt_tree *tree = builder->tree;
    uint32_t node_index = KT_TREE_ROOT;
    for (size_t i = 0; i < chunk->lines.count; i++) {
        kt_folded_line *line = &chunk->lines.items[i];
        if (i % KT_FOLDED_BATCH_SIZE == 0) {
            size_t batch_size = kt_min(chunk->lines.count - i, KT_FOLDED_BATCH_SIZE);
            kt_folded_find_prefixes(tree, chunk, line, batch_size);
            prefetch_batch(tree, chunk, line, batch_size);
        }
        node_index = insert_path(tree, chunk, line, node_index, error);
        if (node_index == KT_NONE)
            return kt_add_limit_line_number(error, preceding_line_count + line->line_number);
        kt_tree_add_sample(tree, builder->request->side, node_index, line->stack.weight);
        if (builder->has_two_sides)
            kt_tree_add_sample(tree, KT_TREE_BEFORE, node_index, line->stack.before_weight);
    }
    return true;
}

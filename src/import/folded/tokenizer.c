/* Folded stacks are usually sorted, so a line shares most of its names with the previous one. The
 * common prefix is found by comparing bytes, and is not hashed again. */
#include "import/folded/tokenizer.h"

#include "base/error.h"
#include "kuitrace/limits.h"

/* One level past the limit is enough for the tree to reject a line. */
static constexpr uint32_t MAX_SEGMENT_COUNT = KT_MAX_TREE_DEPTH + 1;

static size_t get_common_prefix_size(kt_text left, kt_text right) {
    size_t offset = 0, size = kt_min(left.size, right.size);
    while (offset + 8 <= size && !memcmp(left.data + offset, right.data + offset, 8))
        offset += 8;
    while (offset < size && left.data[offset] == right.data[offset])
        offset++;
    return offset;
}

/* Returns the last segment of the previous line that `line` also has, followed by a ';', and sets
 * `line->shared_count` to its depth. */
static uint32_t find_last_shared_segment(const kt_tokenized_chunk *chunk, kt_folded_line *line) {
    if (!chunk->lines.count)
        return 0;
    const kt_folded_line *previous = &KT_VECTOR_LAST(chunk->lines);
    const kt_path_segment *segments = chunk->segments.items;
    size_t prefix_size = get_common_prefix_size(previous->stack.names, line->stack.names);
    uint32_t index = previous->end_segment_index - 1;
    line->shared_count =
        previous->shared_count + previous->end_segment_index - previous->first_segment_index;
    while (segments[index].next_name_offset > prefix_size ||
           line->shared_count == MAX_SEGMENT_COUNT) {
        index = segments[index].parent_index;
        line->shared_count--;
    }
    return index;
}

/* Returns false when out of memory. */
static bool append_line(kt_tokenized_chunk *chunk, const kt_folded_stack *stack) {
    kt_text names = stack->names;
    if (!KT_VECTOR_RESERVE(chunk->segments, kt_min(names.size + 1, MAX_SEGMENT_COUNT)))
        return false;
    uint32_t segment_count = (uint32_t)chunk->segments.count;
    kt_folded_line line = {*stack, chunk->source.line_number, .first_segment_index = segment_count,
                           .end_segment_index = segment_count};
    uint32_t parent_index = find_last_shared_segment(chunk, &line);
    kt_path_segment segment = chunk->segments.items[parent_index];
    for (uint32_t depth = line.shared_count;
         segment.next_name_offset <= names.size && depth < MAX_SEGMENT_COUNT; depth++) {
        kt_text name = {names.data + segment.next_name_offset,
                        names.size - segment.next_name_offset};
        const char *separator = memchr(name.data, ';', name.size);
        name.size = separator ? (size_t)(separator - name.data) : name.size;
        segment = (kt_path_segment){
            kt_mix_parent_hash(segment.path_hash) + kt_text_hash(kt_tree_get_display_name(name)),
            parent_index, segment.next_name_offset + (uint32_t)name.size + 1};
        parent_index = line.end_segment_index++;
        chunk->segments.items[parent_index] = segment;
    }
    chunk->segments.count = line.end_segment_index;
    return KT_VECTOR_PUSH(chunk->lines, line);
}

bool kt_tokenized_chunk_read(kt_tokenized_chunk *chunk, const kt_input_file *file, size_t index,
                             bool has_two_weights, kt_error *error) {
    chunk->lines.count = chunk->segments.count = chunk->invalid_count = 0;
    chunk->invalid_line = (kt_invalid_folded_line){};
    if (!KT_VECTOR_EXTEND(chunk->segments, 1))
        return kt_fail_memory(error);
    if (!kt_line_chunk_load(&chunk->source, file, index, error))
        return false;
    for (kt_text line; kt_line_chunk_read_line(&chunk->source, &line);) {
        kt_folded_stack stack = {};
        kt_folded_line_kind kind = kt_parse_folded_line(line, has_two_weights, &stack);
        if (kind == KT_FOLDED_STACK && !append_line(chunk, &stack))
            return kt_fail_memory(error);
        if (kind == KT_FOLDED_STACK || kind == KT_FOLDED_COMMENT)
            continue;
        if (!chunk->invalid_count++ || kind == KT_FOLDED_WEIGHT_OUT_OF_RANGE)
            chunk->invalid_line =
                (kt_invalid_folded_line){kind, chunk->source.line_number, stack.names};
        if (kind == KT_FOLDED_WEIGHT_OUT_OF_RANGE)
            break;
    }
    return true;
}

void kt_tokenized_chunk_free(kt_tokenized_chunk *chunk) {
    kt_line_chunk_free(&chunk->source);
    KT_VECTOR_FREE(chunk->lines);
    KT_VECTOR_FREE(chunk->segments);
}

/* Splits a chunk of folded stacks into names and hashes their paths. This needs no call tree, so it
 * runs on any thread. */
#ifndef KT_IMPORT_FOLDED_TOKENIZER_H
#define KT_IMPORT_FOLDED_TOKENIZER_H

#include "calltree/call_tree.h"
#include "format/folded.h"
#include "import/profile/line_reader.h"
#include "io/input_file.h"

/* One name of a line. Segment 0 represents the root of the tree. */
typedef struct kt_path_segment {
    uint64_t path_hash;        /* Of the path that ends in this name. */
    uint32_t parent_index;     /* The preceding segment, which may belong to an earlier line. */
    uint32_t next_name_offset; /* Where the following name starts in the line's `names`. */
} kt_path_segment;

/* The node for a prefix of a line, or KT_NONE, and the first segment after that prefix. */
typedef struct kt_prefix_match {
    uint32_t node_index, next_segment_index;
} kt_prefix_match;

typedef struct kt_folded_line {
    kt_folded_stack stack;
    uint32_t line_number;  /* Within the chunk. */
    uint32_t shared_count; /* The leading names that equal those of the previous line. */
    uint32_t first_segment_index, end_segment_index; /* The other names; at least one. */
    kt_prefix_match prefix_match;                    /* Set by kt_folded_find_prefixes. */
} kt_folded_line;

typedef struct kt_invalid_folded_line {
    kt_folded_line_kind kind;
    uint32_t line_number; /* Within the chunk. */
    kt_text word;         /* What was expected to be a weight. */
} kt_invalid_folded_line;

/* A zeroed value is an empty chunk. */
typedef struct kt_tokenized_chunk {
    kt_line_chunk source;
    KT_VECTOR(kt_folded_line) lines;
    KT_VECTOR(kt_path_segment) segments;
    size_t invalid_count;
    /* The first invalid line, or the one with a weight out of range, which ends the chunk. */
    kt_invalid_folded_line invalid_line;
} kt_tokenized_chunk;

/* Replaces the contents of `chunk` with chunk `index` of `file`. Fails on a read error, and when
 * out of memory. The caller checks `chunk->source` and `chunk->invalid_line`. */
[[nodiscard]] bool kt_tokenized_chunk_read(kt_tokenized_chunk *chunk, const kt_input_file *file,
                                           size_t index, bool has_two_weights, kt_error *error);

void kt_tokenized_chunk_free(kt_tokenized_chunk *chunk);

/* Returns the name of a segment on the path of `line`. */
static inline kt_text kt_tokenized_chunk_get_name(const kt_tokenized_chunk *chunk,
                                                  const kt_folded_line *line,
                                                  uint32_t segment_index) {
    const kt_path_segment *segment = &chunk->segments.items[segment_index];
    uint32_t offset = chunk->segments.items[segment->parent_index].next_name_offset;
    return kt_tree_get_display_name(
        (kt_text){line->stack.names.data + offset, segment->next_name_offset - 1 - offset});
}

/* A path hash is this function of the parent's path hash, plus the hash of the last name. */
static inline uint64_t kt_mix_parent_hash(uint64_t parent_hash) {
    return (parent_hash ^ parent_hash >> 32) * 0x9E3779B97F4A7C15ULL;
}

/* Returns the kt_text_hash of a segment's name. */
static inline uint64_t kt_tokenized_chunk_get_name_hash(const kt_tokenized_chunk *chunk,
                                                        uint32_t segment_index) {
    const kt_path_segment *segment = &chunk->segments.items[segment_index];
    return segment->path_hash -
           kt_mix_parent_hash(chunk->segments.items[segment->parent_index].path_hash);
}

#endif

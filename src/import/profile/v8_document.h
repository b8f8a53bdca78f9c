/* The parsed content of a V8 .cpuprofile or .heapprofile. Both are trees of call frames, either
 * nested under "head" or listed in "nodes" and linked by id. */
#ifndef KT_IMPORT_PROFILE_V8_DOCUMENT_H
#define KT_IMPORT_PROFILE_V8_DOCUMENT_H

#include "base/string_table.h"
#include "io/input_file.h"

typedef struct kt_v8_node {
    uint32_t parent_index;          /* KT_NONE for the root. The links may form a cycle. */
    uint32_t name_index, url_index; /* Indexes into kt_v8_document.strings. */
    int64_t line_number;            /* From 0. */
    double weight;                  /* "selfSize" or "hitCount". */
} kt_v8_node;

typedef struct kt_v8_document {
    kt_string_table strings; /* String 0 is empty. */
    KT_VECTOR(kt_v8_node) nodes;
    kt_u32_vector samples;      /* The index of each sample's leaf node. */
    KT_VECTOR(double) times_us; /* Of the samples, relative to any origin. May be empty. */
} kt_v8_document;

/* Parses `file` into `document`. On failure, sets `error` and leaves `document` zeroed. */
[[nodiscard]] bool kt_v8_document_read(kt_v8_document *document, const kt_input_file *file,
                                       kt_error *error);

void kt_v8_document_free(kt_v8_document *document);

#endif

/* V8's .cpuprofile and .heapprofile, as Node.js and Chromium's DevTools write them. */
#include "base/memory.h"
#include "base/text_scan.h"
#include "calltree/call_tree.h"
#include "calltree/weight_unit.h"
#include "import/importer.h"
#include "import/profile/builder.h"
#include "import/profile/formats.h"
#include "import/profile/symbols.h"
#include "import/profile/v8_document.h"
#include "io/input_file.h"
#include "io/json_tokenizer.h"

#include <math.h>

typedef struct v8_converter {
    kt_profile_builder *builder;
    kt_v8_document document;
    uint32_t *tree_indexes; /* By V8 node: its node in the call tree, or KT_TREE_ROOT if none. */
    kt_u32_vector path;     /* The V8 nodes being inserted, leaf first. */
    kt_output buffer;
} v8_converter;

static bool detect_heapprofile(kt_text prefix) {
    return kt_json_prefix_has_key(prefix, "head") &&
           kt_text_contains(prefix, KT_TEXT("\"selfSize\""));
}

static bool detect_cpuprofile(kt_text prefix) {
    if (kt_json_prefix_has_key(prefix, "nodes") || kt_json_prefix_has_key(prefix, "head"))
        return kt_text_contains(prefix, KT_TEXT("\"functionName\""));
    /* The nodes may follow the prefix. */
    return kt_json_prefix_has_key(prefix, "timeDeltas") ||
           (kt_json_prefix_has_key(prefix, "samples") &&
            kt_json_prefix_has_key(prefix, "startTime"));
}

/* Returns KT_NONE on failure. */
static uint32_t intern_frame(v8_converter *converter, const kt_v8_node *node, kt_error *error) {
    kt_text name = kt_string_table_get(&converter->document.strings, node->name_index);
    kt_text url = kt_string_table_get(&converter->document.strings, node->url_index);
    if (name.size || !url.size)
        return kt_profile_builder_intern_name(converter->builder,
                                              name.size ? name : KT_TEXT("(anonymous)"), error);
    char line[KT_INTEGER_BUFFER_SIZE];
    char *line_end = kt_format_i64(line, kt_add_signed_saturating(node->line_number, 1));
    kt_text parts[] = {KT_TEXT("(anonymous "),
                       kt_text_get_basename(url),
                       KT_TEXT(":"),
                       {line, (size_t)(line_end - line)},
                       KT_TEXT(")")};
    return kt_intern_name_parts(converter->builder, &converter->buffer, parts,
                                KT_ARRAY_LENGTH(parts), error);
}

static bool is_synthetic_root(const kt_v8_document *document, const kt_v8_node *node) {
    return node->parent_index == KT_NONE &&
           kt_text_equals(kt_string_table_get(&document->strings, node->name_index),
                          KT_TEXT("(root)"));
}

/* Fills `converter->path` from V8 node `index` up to the first caller that is in the call tree, and
 * sets `parent_index` to that caller's tree node. "(root)" is included only as a leaf. */
static bool collect_new_frames(v8_converter *converter, uint32_t index, uint32_t *parent_index,
                               kt_error *error) {
    const kt_v8_document *document = &converter->document;
    *parent_index = KT_TREE_ROOT;
    for (; index != KT_NONE; index = document->nodes.items[index].parent_index) {
        if (converter->path.count && is_synthetic_root(document, &document->nodes.items[index]))
            break;
        *parent_index = converter->tree_indexes[index];
        if (*parent_index != KT_TREE_ROOT)
            break;
        if (converter->path.count == document->nodes.count)
            return kt_fail(error, KT_ERR_FORMAT, "%s: the parent links of the nodes form a cycle",
                           converter->builder->input.name);
        if (!KT_VECTOR_PUSH(converter->path, index))
            return kt_fail_memory(error);
    }
    return true;
}

/* Adds `weight` to the stack of V8 node `leaf_index`. */
static bool add_sample(v8_converter *converter, uint32_t leaf_index, double weight,
                       kt_error *error) {
    kt_tree *tree = converter->builder->tree;
    uint32_t node_index;
    if (weight == 0)
        return true;
    if (!collect_new_frames(converter, leaf_index, &node_index, error))
        return false;
    while (converter->path.count) {
        uint32_t index = converter->path.items[--converter->path.count];
        uint32_t label_index =
            intern_frame(converter, &converter->document.nodes.items[index], error);
        node_index = kt_tree_get_or_add_child(tree, node_index, label_index, error);
        if (node_index == KT_NONE)
            return false;
        /* A flame chart has a node for each run of samples, so it cannot reuse one. */
        if (!tree->is_flame_chart)
            converter->tree_indexes[index] = node_index;
    }
    return kt_profile_builder_add_weight(converter->builder, node_index, weight, error);
}

static bool add_node_weights(v8_converter *converter, kt_error *error) {
    for (uint32_t i = 0; i < converter->document.nodes.count; i++)
        if (!add_sample(converter, i, converter->document.nodes.items[i].weight, error))
            return false;
    return true;
}

static bool add_heap_samples(v8_converter *converter, kt_error *error) {
    converter->builder->input.unit = kt_weight_unit_parse(KT_TEXT("bytes"), KT_TEXT("inuse_space"));
    return add_node_weights(converter, error);
}

/* V8 writes negative deltas. The running maximum removes them without shifting later samples. */
static void make_times_monotonic(kt_v8_document *document) {
    double *times_us = document->times_us.items;
    for (size_t i = 1; i < document->times_us.count; i++)
        times_us[i] = fmax(times_us[i], times_us[i - 1]);
}

/* "hitCount" disagrees with "samples" in real files, so it is used only without them. The old
 * format has one more timestamp than samples. */
static bool add_cpu_samples(v8_converter *converter, kt_error *error) {
    kt_v8_document *document = &converter->document;
    kt_tree_input *input = &converter->builder->input;
    size_t sample_count = document->samples.count;
    bool has_times = sample_count && document->times_us.count >= sample_count;
    const kt_text sample_types[] = {KT_TEXT("samples"), KT_TEXT("time")};
    uint32_t type_index = kt_profile_builder_select_sample_type(converter->builder, sample_types,
                                                                has_times ? 2 : 1, 0, error);
    if (type_index == KT_NONE)
        return false;
    if (!sample_count)
        return add_node_weights(converter, error);
    make_times_monotonic(document);
    const double *times_us = document->times_us.items;
    double duration_ns = has_times ? 1000 * (times_us[sample_count - 1] - times_us[0]) : 0;
    input->duration_ticks = duration_ns < 0x1p63 ? (uint64_t)duration_ns : 0;
    bool is_timed = has_times && type_index == 1;
    if (is_timed)
        input->unit = kt_weight_unit_parse(KT_TEXT("microseconds"), KT_TEXT("time"));
    /* A sample lasts until the next one, so the last has no duration. */
    for (size_t i = 0; i < sample_count - is_timed; i++)
        if (!add_sample(converter, document->samples.items[i],
                        is_timed ? times_us[i + 1] - times_us[i] : 1, error))
            return false;
    return true;
}

static bool import_document(const kt_input_file *file, kt_profile_builder *builder,
                            bool (*add_samples)(v8_converter *, kt_error *), kt_error *error) {
    v8_converter converter = {.builder = builder};
    if (!kt_v8_document_read(&converter.document, file, error))
        return false;
    kt_output_init(&converter.buffer);
    converter.tree_indexes =
        kt_allocate(converter.document.nodes.count, sizeof *converter.tree_indexes, error);
    bool is_complete = converter.tree_indexes && add_samples(&converter, error);
    free(converter.tree_indexes);
    KT_VECTOR_FREE(converter.path);
    kt_output_free(&converter.buffer);
    kt_v8_document_free(&converter.document);
    return is_complete;
}

static bool import_cpuprofile(const kt_input_file *file, kt_profile_builder *builder,
                              kt_error *error) {
    return import_document(file, builder, add_cpu_samples, error);
}

static bool import_heapprofile(const kt_input_file *file, kt_profile_builder *builder,
                               kt_error *error) {
    return import_document(file, builder, add_heap_samples, error);
}

const kt_importer kt_cpuprofile_importer = {.name = "cpuprofile",
                                            .description = "a V8 CPU profile",
                                            .extensions =
                                                (const char *const[]){".cpuprofile", nullptr},
                                            .detect_format = detect_cpuprofile,
                                            .import_samples = import_cpuprofile};

const kt_importer kt_heapprofile_importer = {.name = "heapprofile",
                                             .description = "a V8 heap profile",
                                             .extensions =
                                                 (const char *const[]){".heapprofile", nullptr},
                                             .detect_format = detect_heapprofile,
                                             .import_samples = import_heapprofile};

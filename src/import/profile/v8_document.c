/* Functions that return a bare bool return false when out of memory. Every other failure is stored
 * in the tokenizer. */
#include "import/profile/v8_document.h"

#include "base/memory.h"
#include "base/text.h"
#include "io/json_tokenizer.h"

#include <inttypes.h>

/* A node's reference to its parent or to a child, which may be defined later. */
typedef struct node_link {
    int64_t id;
    uint32_t node_index;
    bool is_parent;
} node_link;

typedef struct v8_parser {
    kt_v8_document *document;
    kt_json_tokenizer json;
    kt_hash_map index_by_id;
    KT_VECTOR(node_link) links;
    kt_json_position samples_position;
} v8_parser;

/* Consumes the next value if it is null, and returns whether it was. */
static bool skip_null(kt_json_tokenizer *json) {
    return kt_json_peek_type(json) == KT_JSON_NULL && kt_json_skip_value(json);
}

static bool read_string_index(v8_parser *parser, uint32_t *index) {
    kt_text text;
    if (skip_null(&parser->json) || !kt_json_read_string(&parser->json, &text))
        return true;
    *index = kt_string_table_intern(&parser->document->strings, text);
    return *index != KT_NONE;
}

/* The old format has these members on the node, and the current one in "callFrame". */
static bool read_frame_member(v8_parser *parser, kt_text key, kt_v8_node *node) {
    if (kt_text_equals(key, KT_TEXT("functionName")))
        return read_string_index(parser, &node->name_index);
    if (kt_text_equals(key, KT_TEXT("url")))
        return read_string_index(parser, &node->url_index);
    if (kt_text_equals(key, KT_TEXT("lineNumber")))
        kt_json_read_i64(&parser->json, &node->line_number);
    else
        kt_json_skip_value(&parser->json);
    return true;
}

static bool read_link(v8_parser *parser, uint32_t node_index, bool is_parent) {
    node_link link = {.node_index = node_index, .is_parent = is_parent};
    return !kt_json_read_i64(&parser->json, &link.id) || KT_VECTOR_PUSH(parser->links, link);
}

/* Reads any member of a node except "children". */
static bool read_node_member(v8_parser *parser, kt_text key, uint32_t node_index) {
    kt_json_tokenizer *json = &parser->json;
    kt_v8_node *node = &parser->document->nodes.items[node_index];
    if (kt_text_equals(key, KT_TEXT("parent")))
        return skip_null(json) || read_link(parser, node_index, true);
    if (kt_text_equals(key, KT_TEXT("id"))) {
        int64_t id;
        return !kt_json_read_i64(json, &id) ||
               kt_hash_map_put(&parser->index_by_id, (uint64_t)id, node_index);
    }
    if (kt_text_equals(key, KT_TEXT("selfSize")) || kt_text_equals(key, KT_TEXT("hitCount"))) {
        kt_json_read_double(json, &node->weight);
        return true;
    }
    if (!kt_text_equals(key, KT_TEXT("callFrame")))
        return read_frame_member(parser, key, node);
    for (kt_json_enter_object(json); kt_json_next_member(json, &key);)
        if (!read_frame_member(parser, key, node))
            return false;
    return true;
}

/* Enters the object of a new child of `*node_index`, and sets `*node_index` to it. */
static bool enter_node(v8_parser *parser, uint32_t *node_index) {
    kt_v8_node node = {.parent_index = *node_index};
    *node_index = (uint32_t)parser->document->nodes.count;
    kt_json_enter_object(&parser->json);
    return KT_VECTOR_PUSH(parser->document->nodes, node);
}

/* Reads one node and those nested in it. The parent indexes serve as the stack. */
static bool read_node_tree(v8_parser *parser) {
    kt_json_tokenizer *json = &parser->json;
    uint32_t node_index = KT_NONE;
    bool is_in_children = false, is_allocated = enter_node(parser, &node_index);
    while (is_allocated && node_index != KT_NONE) {
        kt_text key;
        if (is_in_children) {
            bool has_child = kt_json_next_element(json);
            is_in_children = has_child && kt_json_peek_type(json) == KT_JSON_NUMBER;
            if (has_child)
                is_allocated = is_in_children ? read_link(parser, node_index, false)
                                              : enter_node(parser, &node_index);
        } else if (!kt_json_next_member(json, &key)) {
            node_index = parser->document->nodes.items[node_index].parent_index;
            is_in_children = true;
        } else if (kt_text_equals(key, KT_TEXT("children"))) {
            is_in_children = !skip_null(json) && kt_json_enter_array(json);
        } else {
            is_allocated = read_node_member(parser, key, node_index);
        }
    }
    return is_allocated;
}

static bool read_times(v8_parser *parser, bool is_delta) {
    kt_json_tokenizer *json = &parser->json;
    double time_us = 0;
    parser->document->times_us.count = 0;
    kt_json_enter_array(json);
    for (double value; kt_json_next_element(json) && kt_json_read_double(json, &value);) {
        time_us = is_delta ? time_us + value : value;
        if (!KT_VECTOR_PUSH(parser->document->times_us, time_us))
            return false;
    }
    return true;
}

static bool read_document_member(v8_parser *parser, kt_text key) {
    kt_json_tokenizer *json = &parser->json;
    if (kt_text_equals(key, KT_TEXT("head")))
        return read_node_tree(parser);
    if (kt_text_equals(key, KT_TEXT("timeDeltas")) || kt_text_equals(key, KT_TEXT("timestamps")))
        return read_times(parser, kt_text_equals(key, KT_TEXT("timeDeltas")));
    if (kt_text_equals(key, KT_TEXT("nodes"))) {
        for (kt_json_enter_array(json); kt_json_next_element(json);)
            if (!read_node_tree(parser))
                return false;
        return true;
    }
    if (kt_text_equals(key, KT_TEXT("samples")))
        parser->samples_position = kt_json_get_position(json);
    kt_json_skip_value(json);
    return true;
}

/* Returns the index of the node `id`, or KT_NONE after failing. */
static uint32_t resolve_id(v8_parser *parser, int64_t id) {
    uint32_t index = kt_hash_map_get(&parser->index_by_id, (uint64_t)id);
    if (index == KT_NONE)
        kt_json_fail(&parser->json, "undefined node id %" PRId64, id);
    return index;
}

static void resolve_links(v8_parser *parser) {
    kt_v8_node *nodes = parser->document->nodes.items;
    for (size_t i = 0; i < parser->links.count; i++) {
        node_link link = parser->links.items[i];
        uint32_t index = resolve_id(parser, link.id);
        if (index == KT_NONE)
            return;
        if (link.is_parent)
            nodes[link.node_index].parent_index = index;
        else
            nodes[index].parent_index = link.node_index;
    }
}

/* A heap profile's samples are objects, which repeat the nodes' sizes. */
static bool read_samples(v8_parser *parser) {
    kt_json_tokenizer *json = &parser->json;
    kt_json_seek(json, parser->samples_position);
    kt_json_enter_array(json);
    for (int64_t id; kt_json_next_element(json) && kt_json_peek_type(json) != KT_JSON_OBJECT;) {
        if (kt_json_read_i64(json, &id) &&
            !KT_VECTOR_PUSH(parser->document->samples, resolve_id(parser, id)))
            return false;
    }
    return true;
}

static bool read_document(v8_parser *parser) {
    kt_json_tokenizer *json = &parser->json;
    if (kt_string_table_intern(&parser->document->strings, KT_TEXT("")) == KT_NONE)
        return false;
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key);)
        if (!read_document_member(parser, key))
            return false;
    if (kt_json_expect_end(json) && !parser->document->nodes.count)
        kt_json_fail(json, "the document has neither \"nodes\" nor \"head\"");
    resolve_links(parser);
    return !parser->samples_position.offset || read_samples(parser);
}

bool kt_v8_document_read(kt_v8_document *document, const kt_input_file *file, kt_error *error) {
    *document = (kt_v8_document){};
    v8_parser parser = {.document = document};
    kt_json_tokenizer_init(&parser.json, file);
    bool is_valid = kt_check_allocation(read_document(&parser), error) &&
                    kt_json_tokenizer_check(&parser.json, error);
    kt_json_tokenizer_free(&parser.json);
    kt_hash_map_free(&parser.index_by_id);
    KT_VECTOR_FREE(parser.links);
    if (!is_valid)
        kt_v8_document_free(document);
    return is_valid;
}

void kt_v8_document_free(kt_v8_document *document) {
    kt_string_table_free(&document->strings);
    KT_VECTOR_FREE(document->nodes);
    KT_VECTOR_FREE(document->samples);
    KT_VECTOR_FREE(document->times_us);
}

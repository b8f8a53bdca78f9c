#include "report/flame/bundle.h"

#include "base/text.h"

// clang-format off
static const unsigned char flame_modules[] = {
#embed "viewer/dom.js" suffix(,)
#embed "viewer/math.js" suffix(,)
#embed "viewer/number_format.js" suffix(,)
#embed "viewer/search_box.js" suffix(,)
#embed "viewer/context_menu.js" suffix(,)
#embed "viewer/flame_model.js" suffix(,)
#embed "viewer/flame_matches.js" suffix(,)
#embed "viewer/flame_layout.js" suffix(,)
#embed "viewer/flame_surface.js" suffix(,)
#embed "viewer/flame_graph.js"
};

static const unsigned char flame_css[] = {
#embed "viewer/controls.css" suffix(,)
#embed "viewer/flame_graph.css"
};
// clang-format on

/* Removes the first line from `source`, and returns it without indentation and newline. */
static kt_text read_line(kt_text *source) {
    const char *newline = memchr(source->data, '\n', source->size);
    kt_text line = {source->data, newline ? (size_t)(newline - source->data) : source->size};
    *source = kt_text_remove_prefix(*source, line.size + (newline != nullptr));
    while (kt_text_starts_with(line, KT_TEXT(" ")))
        line = kt_text_remove_prefix(line, 1);
    return line;
}

static void write_stripped_source(kt_output *output, const unsigned char *bytes, size_t size) {
    kt_text source = {(const char *)bytes, size};
    kt_text terminator = {}; /* If not empty, lines are skipped through the one that ends in it. */
    while (source.size) {
        kt_text line = read_line(&source);
        if (!terminator.size && kt_text_starts_with(line, KT_TEXT("import ")))
            terminator = KT_TEXT(";");
        else if (!terminator.size && kt_text_starts_with(line, KT_TEXT("/*")) &&
                 !kt_text_contains(line, KT_TEXT("*/ ")))
            terminator = KT_TEXT("*/");
        if (terminator.size) {
            if (kt_text_ends_with(line, terminator))
                terminator = (kt_text){};
        } else if (line.size && !kt_text_starts_with(line, KT_TEXT("//"))) {
            kt_text keyword = KT_TEXT("export ");
            size_t skipped_size = kt_text_starts_with(line, keyword) ? keyword.size : 0;
            kt_output_write_text(output, kt_text_remove_prefix(line, skipped_size));
            kt_output_write_char(output, '\n');
        }
    }
}

void kt_bundle_write_script(kt_output *output, const unsigned char *entry_source, size_t size) {
    kt_output_write_string(output, "(() => {\n\"use strict\";\n");
    write_stripped_source(output, flame_modules, sizeof flame_modules);
    write_stripped_source(output, entry_source, size);
    kt_output_write_string(output, "})();\n");
}

void kt_bundle_write_style(kt_output *output, const unsigned char *page_source, size_t size) {
    write_stripped_source(output, flame_css, sizeof flame_css);
    write_stripped_source(output, page_source, size);
}

#include "kui-trace/view/styled_text.h"

static void add_style_change(void *context, kt_text_style style) {
    view_styled_text *styled_text = context;
    view_style_change change = {kt_output_get_size(&styled_text->text), style};
    kt_output_check_allocation(&styled_text->text, KT_VECTOR_PUSH(styled_text->changes, change));
}

void view_styled_text_init(view_styled_text *styled_text) {
    *styled_text = (view_styled_text){.handler = {add_style_change, styled_text}};
    kt_output_init(&styled_text->text);
}

void view_styled_text_free(view_styled_text *styled_text) {
    kt_output_free(&styled_text->text);
    KT_VECTOR_FREE(styled_text->changes);
}

kt_styled_output view_styled_text_begin(view_styled_text *styled_text) {
    kt_output_clear(&styled_text->text);
    styled_text->changes.count = 0;
    return (kt_styled_output){.output = &styled_text->text, .style_handler = &styled_text->handler};
}

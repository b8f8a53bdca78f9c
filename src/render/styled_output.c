#include "render/styled_output.h"

#include <stdarg.h>

void kt_styled_output_set_style(kt_styled_output styled, kt_text_style style) {
    static const char *const ansi_sequences[] = {
        [KT_TEXT_STYLE_PLAIN] = "\x1b[m",     [KT_TEXT_STYLE_BOLD] = "\x1b[1m",
        [KT_TEXT_STYLE_DIM] = "\x1b[2m",      [KT_TEXT_STYLE_ERROR] = "\x1b[31m",
        [KT_TEXT_STYLE_WARNING] = "\x1b[33m", [KT_TEXT_STYLE_SUCCESS] = "\x1b[32m"};
    if (styled.style_handler)
        styled.style_handler->set_style(styled.style_handler->context, style);
    else if (styled.has_color)
        kt_output_write_string(styled.output, ansi_sequences[style]);
}

static void begin_style(kt_styled_output styled, kt_text_style style) {
    if (style != KT_TEXT_STYLE_PLAIN)
        kt_styled_output_set_style(styled, style);
}

static void end_style(kt_styled_output styled, kt_text_style style) {
    if (style != KT_TEXT_STYLE_PLAIN)
        kt_styled_output_set_style(styled, KT_TEXT_STYLE_PLAIN);
}

void kt_styled_output_write_text(kt_styled_output styled, kt_text_style style, kt_text text) {
    begin_style(styled, style);
    kt_output_write_text(styled.output, text);
    end_style(styled, style);
}

void kt_styled_output_printf(kt_styled_output styled, kt_text_style style, const char *format,
                             ...) {
    va_list arguments;
    va_start(arguments, format);
    begin_style(styled, style);
    kt_output_vprintf(styled.output, format, arguments);
    end_style(styled, style);
    va_end(arguments);
}

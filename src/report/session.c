#include "report/session.h"

#include "import/trace_import.h"
#include "io/escape.h"

#include <math.h>

/* printf would write "nan" or "-nan", where the original kui-trace writes "NaN". */
static void write_fixed(kt_output *output, float value, int decimal_count) {
    if (isfinite(value))
        kt_output_printf(output, "%.*f", decimal_count, (double)value);
    else
        kt_output_write_double(output, value);
}

void kt_write_refresh_rate(kt_output *output, const kt_session *session, const char *suffix) {
    write_fixed(output, session->refresh_hz, 0);
    kt_output_write_string(output, " Hz (");
    write_fixed(output, session->budget_ms, 2);
    kt_output_printf(output, " ms%s)", suffix);
}

static void write_app(kt_styled_output styled, const kt_session *session) {
    kt_styled_output_set_style(styled, KT_TEXT_STYLE_BOLD);
    kt_output_write_terminal_text(styled.output, session->app);
    kt_styled_output_set_style(styled, KT_TEXT_STYLE_PLAIN);
    kt_output_write_string(styled.output, " · ");
}

void kt_write_imported_session(kt_styled_output styled, const kt_session *session) {
    if (session->app.size)
        write_app(styled, session);
    kt_output_write_terminal_text(styled.output, session->platform);
    kt_output_write_string(styled.output, " trace");
    if (session->budget_ms > 0) {
        kt_output_write_string(styled.output, " · ");
        kt_write_refresh_rate(styled.output, session, " budget");
    }
}

void kt_write_session_text(kt_styled_output styled, const kt_session *session) {
    if (!session)
        return;
    kt_output *output = styled.output;
    if (kt_session_is_imported(session)) {
        kt_write_imported_session(styled, session);
    } else {
        write_app(styled, session);
        kt_output_write_string(output, "kui ");
        kt_output_write_terminal_text(output, session->kui);
        kt_output_write_string(output, " · ");
        kt_output_write_terminal_text(output, session->platform);
        kt_output_write_string(output, " · ");
        kt_write_refresh_rate(output, session, " budget");
    }
    kt_output_write_char(output, '\n');
}

void kt_json_add_session(kt_json parent, const kt_session *session) {
    if (!session) {
        kt_json_add_null(parent, "session");
        return;
    }
    kt_json json = kt_json_add_object(parent, "session");
    kt_json_add_text(json, "kui", session->kui);
    kt_json_add_text(json, "app", session->app);
    kt_json_add_text(json, "platform", session->platform);
    kt_json_add_double(json, "refresh_hz", session->refresh_hz);
    kt_json_add_double(json, "budget", session->budget_ms > 0 ? session->budget_ms : NAN);
    kt_json_add_double(json, "scale", session->scale);
    kt_json_add_u64(json, "wall_ms", session->wall_ms);
}

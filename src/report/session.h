/* A recording's session, as text and as JSON. */
#ifndef KT_REPORT_SESSION_H
#define KT_REPORT_SESSION_H

#include "io/json_writer.h"
#include "kuitrace/record.h"
#include "render/styled_output.h"

/* Writes the line that heads a report, or nothing if `session` is null. */
void kt_write_session_text(kt_styled_output styled, const kt_session *session);

/* Writes that line for an imported session, without its line feed. */
void kt_write_imported_session(kt_styled_output styled, const kt_session *session);

/* Writes "<refresh rate> Hz (<budget> ms<suffix>)". */
void kt_write_refresh_rate(kt_output *output, const kt_session *session, const char *suffix);

/* Adds the member "session" to `parent`; its value is null if `session` is. */
void kt_json_add_session(kt_json parent, const kt_session *session);

#endif

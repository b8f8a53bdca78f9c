#include "report/dump/json.h"

#include "format/record_decoder.h"
#include "io/json_writer.h"

#include <math.h>

#define KEY(name) ",\"" name "\":"

KT_INLINE void add_time(kt_dump_line *line, const char *key, uint64_t ticks) {
    kt_dump_line_add_literal(line, key);
    line->cursor = kt_format_ticks_as_us(line->cursor, ticks, line->formatter->ticks_per_us);
}

KT_INLINE void add_optional_time(kt_dump_line *line, const char *key, uint64_t ticks) {
    kt_dump_line_add_literal(line, key);
    if (ticks == KT_ABSENT)
        kt_dump_line_add_literal(line, "null");
    else
        add_time(line, "", ticks);
}

KT_INLINE void add_node(kt_dump_line *line, uint64_t node) {
    kt_dump_line_add_hex(line, KEY("node") "\"", node);
    kt_dump_line_add_literal(line, "\"");
}

KT_INLINE void add_track(kt_dump_line *line, uint32_t track_id) {
    kt_dump_line_add_u64(line, KEY("track_id"), track_id);
    kt_dump_line_add_track(line, KEY("track"), track_id);
}

static void write_text(kt_output *output, const char *key, kt_text text) {
    kt_output_write_string(output, key);
    kt_output_write_json_string(output, text);
}

/* JSON has no NaN or infinity, so those are written as strings. */
static void write_real(kt_output *output, const char *key, double value, bool is_float) {
    const char *quote = isfinite(value) ? "" : "\"";
    kt_output_write_string(output, key);
    kt_output_write_string(output, quote);
    char *cursor = kt_output_reserve(output);
    output->cursor =
        is_float ? kt_format_float(cursor, (float)value) : kt_format_double(cursor, value);
    kt_output_write_string(output, quote);
}

static void write_session(kt_output *output, const kt_session *session) {
    write_text(output, KEY("kui"), session->kui);
    write_text(output, KEY("app"), session->app);
    write_text(output, KEY("platform"), session->platform);
    write_real(output, KEY("refresh_hz"), session->refresh_hz, true);
    write_real(output, KEY("budget_ms"), session->budget_ms, true);
    write_real(output, KEY("scale"), session->scale, true);
    kt_output_write_string(output, KEY("wall_ms"));
    kt_output_write_u64(output, session->wall_ms);
}

KT_INLINE void add_span(kt_dump_line *line, const kt_span_record *span) {
    add_track(line, span->track);
    kt_dump_line_add_u64(line, KEY("id"), span->id);
    kt_dump_line_add_u64(line, KEY("parent"), span->parent);
    kt_dump_line_add_name(line, KEY("name"), span->name);
    kt_dump_line_add_origin(line, KEY("origin"), span->origin);
    add_time(line, KEY("duration_us"), span->duration_us);
    add_optional_time(line, KEY("cpu_us"), span->cpu_us);
    add_node(line, span->node);
    if (span->cut)
        kt_dump_line_add_literal(line, KEY("cut") "true");
    else
        kt_dump_line_add_literal(line, KEY("cut") "false");
}

KT_INLINE void add_frame_end(kt_dump_line *line, const kt_record *record) {
    static const char *const unchanged_values[] = {
        [KT_CHANGE_UNKNOWN] = "null", [KT_CHANGED] = "false", [KT_UNCHANGED] = "true"};
    kt_dump_line_add_u64(line, KEY("frame"), record->end.frame);
    kt_dump_line_add_literal(line, KEY("unchanged"));
    kt_dump_line_add_literal(line, unchanged_values[record->end.change]);
    kt_dump_line_add_u64(line, KEY("nodes"), record->end.nodes);
}

KT_INLINE void add_input(kt_dump_line *line, const kt_record *record) {
    kt_dump_line_add_name(line, KEY("kind"), record->input.kind);
    add_optional_time(line, KEY("os_us"), record->input.os_us);
    kt_dump_line_add_u64(line, KEY("count"), record->input.count);
    add_time(line, KEY("until_us"), kt_add_saturating(record->time_us, record->input.length_us));
}

KT_INLINE void add_loop(kt_dump_line *line, const kt_record *record) {
    if (record->loop.kind == KT_LOOP_SLEEP)
        add_optional_time(line, KEY("kind") "\"sleep\"" KEY("until_us"), record->loop.until_us);
    else if (record->loop.kind == KT_LOOP_WOKE)
        kt_dump_line_add_name(line, KEY("kind") "\"woke\"" KEY("by"), record->loop.name);
    else
        kt_dump_line_add_name(line, KEY("kind") "\"os\"" KEY("event"), record->loop.name);
}

KT_INLINE void add_fields(kt_dump_line *line, const kt_record *record) {
    switch (record->kind) {
    case KT_SESSION:
        kt_dump_line_add_session(line, &record->session, write_session);
        break;
    case KT_NAME:
        break;
    case KT_TRACK:
        kt_dump_line_add_u64(line, KEY("id"), record->track.id);
        kt_dump_line_add_name(line, KEY("name"), record->track.name);
        break;
    case KT_FRAME_BEGIN:
        kt_dump_line_add_u64(line, KEY("frame"), record->begin.frame);
        kt_dump_line_add_literal(line, KEY("causes") "[");
        kt_dump_line_add_causes(line, record);
        kt_dump_line_add_literal(line, "]");
        break;
    case KT_HOLDER:
        kt_dump_line_add_u64(line, KEY("frame"), record->holder.frame);
        kt_dump_line_add_name(line, KEY("what"), record->holder.what);
        kt_dump_line_add_name(line, KEY("who"), record->holder.who);
        add_node(line, record->holder.node);
        break;
    case KT_FRAME_END:
        add_frame_end(line, record);
        break;
    case KT_PRESENT:
        kt_dump_line_add_u64(line, KEY("frame"), record->present.frame);
        add_time(line, KEY("render_us"), record->present.render_us);
        add_time(line, KEY("wait_us"), record->present.wait_us);
        break;
    case KT_SPAN:
        add_span(line, &record->span);
        break;
    case KT_INPUT:
        add_input(line, record);
        break;
    case KT_EVENT:
        kt_dump_line_add_name(line, KEY("kind"), record->event.kind);
        add_node(line, record->event.node);
        break;
    case KT_WAKE:
        kt_dump_line_add_name(line, KEY("name"), record->wake.name);
        break;
    case KT_REQUEST:
        kt_dump_line_add_name(line, KEY("why"), record->request.why);
        kt_dump_line_add_name(line, KEY("at"), record->request.at);
        break;
    case KT_LOOP:
        add_loop(line, record);
        break;
    case KT_COUNTER:
        kt_dump_line_add_u64(line, KEY("frame"), record->counter.frame);
        kt_dump_line_add_name(line, KEY("name"), record->counter.name);
        kt_dump_line_add_i64(line, KEY("value"), record->counter.value);
        break;
    case KT_GAUGE:
        kt_dump_line_add_name(line, KEY("name"), record->gauge.name);
        write_real(kt_dump_line_commit(line), KEY("value"), record->gauge.value, false);
        kt_dump_line_resume(line);
        break;
    case KT_MARK:
        add_track(line, record->mark.track);
        kt_dump_line_add_name(line, KEY("name"), record->mark.name);
        break;
    case KT_NOTE:
        write_text(kt_dump_line_commit(line), KEY("text"), record->note.text);
        kt_dump_line_resume(line);
        break;
    case KT_PLACEMENT:
        kt_dump_line_add_name(line, KEY("component"), record->placement.component);
        kt_dump_line_add_name(line, KEY("answer"), record->placement.answer);
        kt_dump_line_add_name(line, KEY("why"), record->placement.why);
        add_node(line, record->placement.node);
        break;
    }
}

void kt_dump_formatter_write_json(const kt_dump_formatter *formatter, kt_output *output,
                                  const kt_record *record) {
    static const char *const types[KT_PLACEMENT + 1] = {
        nullptr,   "session", "name",  "track", "frame_begin", "holder",  "frame_end",
        "present", "span",    "input", "event", "wake",        "request", "loop",
        "counter", "gauge",   "mark",  "note",  "placement"};
    kt_dump_line line = kt_dump_line_begin(formatter, output);
    kt_dump_line_add_literal(&line, "{\"type\":\"");
    kt_dump_line_add_literal(&line, types[record->kind]);
    kt_dump_line_add_literal(&line, "\"");
    if (kt_kind_is_timed(record->kind))
        add_time(&line, KEY("time_us"), record->time_us);
    add_fields(&line, record);
    kt_dump_line_add_literal(&line, "}\n");
    kt_dump_line_commit(&line);
}

#include "report/dump/text.h"

#include "format/metadata.h"
#include "import/trace_import.h"
#include "io/escape.h"
#include "render/styled_output.h"
#include "report/session.h"

/* The time column is padded to six digits before its decimal point. */
static constexpr uint64_t MIN_UNPADDED_TIME_US = 100'000'000;

/* Formats `us`, which is below 10,000, as "d.ddd". Converting four digits takes half the
 * multiplications of the general function, and most durations are this short. */
KT_INLINE char *format_short_time(char *destination, uint32_t us) {
    uint32_t hundreds = us * 10486 >> 20, pairs = hundreds | (us - hundreds * 100) << 16;
    uint32_t tens = (pairs * 103 >> 10) & 0x000F000F;
    uint32_t digits = tens | (pairs - tens * 10) << 8 | 0x30303030;
    memcpy(destination + 1, &digits, sizeof digits);
    destination[0] = (char)digits;
    destination[1] = '.';
    return destination + 5;
}

KT_INLINE void add_time(kt_dump_line *line, const char *prefix, uint64_t ticks) {
    uint32_t ticks_per_us = line->formatter->ticks_per_us;
    kt_dump_line_add_literal(line, prefix);
    line->cursor = KT_LIKELY(ticks < 10'000 && ticks_per_us == 1)
                       ? format_short_time(line->cursor, (uint32_t)ticks)
                       : kt_format_ticks_as_ms(line->cursor, ticks, ticks_per_us);
}

KT_INLINE void add_time_column(kt_dump_line *line, uint64_t ticks) {
    uint64_t us = line->formatter->ticks_per_us == 1 ? ticks : ticks / 1000;
    /* The digit count rarely changes between lines, so the branch is predictable. */
    for (uint64_t limit = MIN_UNPADDED_TIME_US; us < limit && limit > 1000; limit /= 10)
        kt_dump_line_add_literal(line, " ");
    add_time(line, "", ticks);
}

static void write_session(kt_output *output, const kt_session *session) {
    kt_output_write_string(output, "session ");
    if (kt_session_is_imported(session)) {
        kt_write_imported_session((kt_styled_output){.output = output}, session);
        return;
    }
    const kt_text texts[] = {session->kui, session->app, session->platform};
    kt_output_write_string(output, "kui ");
    for (size_t i = 0; i < KT_ARRAY_LENGTH(texts); i++) {
        kt_output_write_terminal_text(output, texts[i]);
        kt_output_write_string(output, " · ");
    }
    kt_write_refresh_rate(output, session, "");
    kt_output_write_string(output, " · @");
    output->cursor = kt_format_float(kt_output_reserve(output), session->scale);
    kt_output_write_string(output, " · wall ");
    kt_output_write_u64(output, session->wall_ms);
}

KT_INLINE void add_span(kt_dump_line *line, const kt_span_record *span) {
    kt_dump_line_add_track(line, " span ", span->track);
    kt_dump_line_add_origin(line, " [", span->origin);
    kt_dump_line_add_name(line, "] ", span->name);
    add_time(line, " ", span->duration_us);
    kt_dump_line_add_literal(line, " ms");
    if (span->cpu_us != KT_ABSENT)
        add_time(line, " cpu ", span->cpu_us);
    if (span->parent)
        kt_dump_line_add_u64(line, " in ", span->parent);
    if (span->node)
        kt_dump_line_add_hex(line, " node ", span->node);
    if (span->cut)
        kt_dump_line_add_literal(line, " cut");
}

KT_INLINE void add_frame_end(kt_dump_line *line, const kt_record *record) {
    kt_dump_line_add_u64(line, " frame- #", record->end.frame);
    kt_dump_line_add_u64(line, " ", record->end.nodes);
    kt_dump_line_add_literal(line, " nodes");
    if (record->end.change == KT_CHANGE_UNKNOWN)
        kt_dump_line_add_literal(line, " (untraced)");
    else if (record->end.change == KT_UNCHANGED)
        kt_dump_line_add_literal(line, " unchanged");
}

KT_INLINE void add_holder(kt_dump_line *line, const kt_record *record) {
    kt_dump_line_add_literal(line, "          ");
    if (line->formatter->ticks_per_us > 1)
        kt_dump_line_add_literal(line, "   ");
    kt_dump_line_add_u64(line, " holder #", record->holder.frame);
    kt_dump_line_add_name(line, " ", record->holder.what);
    kt_dump_line_add_name(line, " ", record->holder.who);
    if (record->holder.node)
        kt_dump_line_add_hex(line, " node ", record->holder.node);
}

KT_INLINE void add_input(kt_dump_line *line, const kt_record *record) {
    kt_dump_line_add_name(line, " input ", record->input.kind);
    if (record->input.count > 1) {
        kt_dump_line_add_u64(line, " ×", record->input.count);
        add_time(line, " until ", kt_add_saturating(record->time_us, record->input.length_us));
    }
    if (record->input.os_us != KT_ABSENT)
        add_time(line, " os ", record->input.os_us);
}

KT_INLINE void add_loop(kt_dump_line *line, const kt_record *record) {
    if (record->loop.kind == KT_LOOP_WOKE)
        kt_dump_line_add_name(line, " loop woke ", record->loop.name);
    else if (record->loop.kind == KT_LOOP_OS)
        kt_dump_line_add_name(line, " loop os ", record->loop.name);
    else if (record->loop.until_us != KT_ABSENT)
        add_time(line, " loop sleep until ", record->loop.until_us);
    else
        kt_dump_line_add_literal(line, " loop sleep");
}

KT_INLINE void add_placement(kt_dump_line *line, const kt_record *record) {
    kt_dump_line_add_name(line, " placed ", record->placement.component);
    kt_dump_line_add_name(line, " ", record->placement.answer);
    uint32_t reason = kt_metadata_get_name_index(line->formatter->metadata, record->placement.why);
    if (reason != KT_TEXT_INDEX_EMPTY) {
        kt_dump_line_add_text(line, " (", reason);
        kt_dump_line_add_literal(line, ")");
    }
    kt_dump_line_add_hex(line, " node ", record->placement.node);
}

KT_INLINE void add_fields(kt_dump_line *line, const kt_record *record) {
    switch (record->kind) {
    case KT_SESSION:
        kt_dump_line_add_session(line, &record->session, write_session);
        break;
    case KT_NAME:
    case KT_SPAN:
        break;
    case KT_TRACK:
        kt_dump_line_add_u64(line, "track ", record->track.id);
        kt_dump_line_add_name(line, " ", record->track.name);
        break;
    case KT_FRAME_BEGIN:
        kt_dump_line_add_u64(line, " frame+ #", record->begin.frame);
        kt_dump_line_add_literal(line, " ");
        kt_dump_line_add_causes(line, record);
        break;
    case KT_HOLDER:
        add_holder(line, record);
        break;
    case KT_FRAME_END:
        add_frame_end(line, record);
        break;
    case KT_PRESENT:
        kt_dump_line_add_u64(line, " present #", record->present.frame);
        add_time(line, " render ", record->present.render_us);
        add_time(line, " wait ", record->present.wait_us);
        break;
    case KT_INPUT:
        add_input(line, record);
        break;
    case KT_EVENT:
        kt_dump_line_add_name(line, " event ", record->event.kind);
        kt_dump_line_add_hex(line, " node ", record->event.node);
        break;
    case KT_WAKE:
        kt_dump_line_add_name(line, " wake ", record->wake.name);
        break;
    case KT_REQUEST:
        kt_dump_line_add_name(line, " request ", record->request.why);
        kt_dump_line_add_name(line, " at ", record->request.at);
        break;
    case KT_LOOP:
        add_loop(line, record);
        break;
    case KT_COUNTER:
        kt_dump_line_add_u64(line, " counter #", record->counter.frame);
        kt_dump_line_add_name(line, " ", record->counter.name);
        kt_dump_line_add_i64(line, " ", record->counter.value);
        break;
    case KT_GAUGE:
        kt_dump_line_add_name(line, " gauge ", record->gauge.name);
        kt_dump_line_add_literal(line, " ");
        kt_output_write_double(kt_dump_line_commit(line), record->gauge.value);
        kt_dump_line_resume(line);
        break;
    case KT_MARK:
        kt_dump_line_add_track(line, " mark ", record->mark.track);
        kt_dump_line_add_name(line, " ", record->mark.name);
        break;
    case KT_NOTE:
        kt_dump_line_add_literal(line, " note ");
        kt_output_write_terminal_text(kt_dump_line_commit(line), record->note.text);
        kt_dump_line_resume(line);
        break;
    case KT_PLACEMENT:
        add_placement(line, record);
        break;
    }
}

void kt_dump_formatter_write_text(const kt_dump_formatter *formatter, kt_output *output,
                                  const kt_record *record) {
    static const kt_text_style styles[KT_PLACEMENT + 1] = {
        [KT_SESSION] = KT_TEXT_STYLE_BOLD,   [KT_FRAME_BEGIN] = KT_TEXT_STYLE_BOLD,
        [KT_FRAME_END] = KT_TEXT_STYLE_BOLD, [KT_INPUT] = KT_TEXT_STYLE_SUCCESS,
        [KT_LOOP] = KT_TEXT_STYLE_DIM,       [KT_MARK] = KT_TEXT_STYLE_WARNING,
        [KT_NOTE] = KT_TEXT_STYLE_WARNING};
    kt_styled_output styled = {.output = output, .has_color = true};
    bool is_styled = formatter->has_color && styles[record->kind] != KT_TEXT_STYLE_PLAIN;
    if (KT_UNLIKELY(is_styled))
        kt_styled_output_set_style(styled, styles[record->kind]);
    kt_dump_line line = kt_dump_line_begin(formatter, output);
    if (record->kind > KT_TRACK && record->kind != KT_HOLDER)
        add_time_column(&line, record->time_us);
    /* Most records are spans, and a branch is predicted better than the switch. */
    if (record->kind == KT_SPAN)
        add_span(&line, &record->span);
    else
        add_fields(&line, record);
    if (KT_UNLIKELY(is_styled)) {
        kt_dump_line_commit(&line);
        kt_styled_output_set_style(styled, KT_TEXT_STYLE_PLAIN);
        kt_dump_line_resume(&line);
    }
    kt_dump_line_add_literal(&line, "\n");
    kt_dump_line_commit(&line);
}

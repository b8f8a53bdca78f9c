#include "report/query/row_json.h"

#include "timeline/stall.h"

static constexpr size_t HEX_DIGIT_COUNT = 16;

/* A node key is a string of hexadecimal digits without leading zeros. */
static void add_node_key(kt_json object, uint64_t node) {
    char digits[KT_INTEGER_BUFFER_SIZE];
    kt_format_hex64(digits, node);
    size_t zero_count = (size_t)__builtin_clzll(node | 1) / 4;
    kt_json_add_text(object, "node", (kt_text){digits + zero_count, HEX_DIGIT_COUNT - zero_count});
}

/* Ten decimals exceed the precision of `share`, and take a tenth of the time that finding the
 * shortest exact form of the widened value does. */
static void add_share(kt_json object, float share) {
    kt_output *output = kt_json_begin_value(object, "share");
    output->cursor = kt_trim_fraction(kt_format_fixed(kt_output_reserve(output), share, 10));
}

static void add_verdict(kt_json object, const kt_recording *recording, const kt_frame_row *frame) {
    uint32_t ticks_per_us = recording->ticks_per_us;
    const kt_verdict *verdict = &frame->verdict;
    if (verdict->kind == KT_VERDICT_NONE) {
        kt_json_add_null(object, "verdict");
        return;
    }
    kt_json json = kt_json_add_object(object, "verdict");
    kt_json_add_string(json, "kind", kt_verdict_name(verdict->kind));
    switch (verdict->kind) {
    case KT_VERDICT_LATE:
        kt_json_add_ticks_as_ms(json, "wait", verdict->wait_us, ticks_per_us);
        kt_json_add_bool(json, "slept", verdict->slept);
        break;
    case KT_VERDICT_BLOCKED:
        kt_json_add_ticks_as_ms(json, "busy", verdict->busy_us, ticks_per_us);
        break;
    case KT_VERDICT_SLOW:
        kt_json_add_ticks_as_ms(json, "work", frame->work_us, ticks_per_us);
        bool has_phase = verdict->phase_us || !recording->is_imported;
        kt_json_add_string(json, "phase", has_phase ? kt_phase_name(verdict->phase) : nullptr);
        kt_json_add_ticks_as_ms(json, "phase_ms", has_phase ? verdict->phase_us : KT_ABSENT,
                                ticks_per_us);
        kt_json_add_text(json, "span", frame->heaviest.name);
        kt_json_add_ticks_as_ms(json, "span_ms", frame->heaviest.self_us, ticks_per_us);
        kt_json_add_optional_u64(json, "span_id", frame->heaviest.name.data, frame->heaviest.id);
        break;
    case KT_VERDICT_WAITED:
        kt_json_add_ticks_as_ms(json, "wall", verdict->wall_us, ticks_per_us);
        kt_json_add_ticks_as_ms(json, "cpu", verdict->cpu_us, ticks_per_us);
        break;
    case KT_VERDICT_BURN:
        kt_json_add_u64(json, "k", verdict->position);
        kt_json_add_u64(json, "of", verdict->length);
        break;
    case KT_VERDICT_FINE:
        add_share(json, verdict->share);
        break;
    default:
        break;
    }
}

static void add_cause(kt_json object, const kt_cause *cause, uint32_t ticks_per_us) {
    if (cause->kind == KT_STALL_CAUSE_NONE) {
        kt_json_add_null(object, "cause");
        return;
    }
    kt_json json = kt_json_add_object(object, "cause");
    kt_json_add_text(json, "name", cause->name);
    kt_json_add_ticks_as_ms(json, "ms", cause->ticks, ticks_per_us);
    kt_json_add_optional_u64(json, "span_id", cause->is_span, cause->span_id);
}

static void add_input_path(kt_json object, const kt_input_path *path, uint32_t ticks_per_us) {
    if (path->total_us == KT_ABSENT) {
        kt_json_add_null(object, "path");
        return;
    }
    kt_json json = kt_json_add_object(object, "path");
    kt_json_add_text(json, "input", path->input);
    kt_json_add_string(json, "endpoint", path->endpoint);
    kt_json_add_ticks_as_ms(json, "total", path->total_us, ticks_per_us);
    kt_json legs = kt_json_add_array(json, "legs");
    for (size_t i = 0; i < path->leg_count; i++) {
        kt_json leg = kt_json_add_object(legs, nullptr);
        kt_json_add_string(leg, "what", path->legs[i].what);
        kt_json_add_ticks_as_ms(leg, "ms", path->legs[i].us, ticks_per_us);
    }
}

static void add_holders(kt_json object, const kt_holder_row *rows, size_t count,
                        bool has_frame_counts) {
    kt_json holders = kt_json_add_array(object, "holders");
    for (size_t i = 0; i < count; i++) {
        kt_json holder = kt_json_add_object(holders, nullptr);
        kt_json_add_text(holder, "what", rows[i].what);
        kt_json_add_text(holder, "name", rows[i].who);
        add_node_key(holder, rows[i].node);
        if (has_frame_counts)
            kt_json_add_u64(holder, "count", rows[i].frames);
    }
}

static void add_placement(kt_json object, const kt_placement_row *placement) {
    kt_json_add_text(object, "component", placement->component);
    kt_json_add_text(object, "answer", placement->answer);
    kt_json_add_text(object, "why", placement->why);
}

/* The keys are recorded names, which need the escaping that kt_json's keys do not get. */
static void add_counters(kt_json object, const kt_frame_row *frame) {
    kt_output *output = kt_json_begin_value(object, "counters");
    kt_output_write_char(output, '{');
    for (size_t i = 0; i < frame->counter_count; i++) {
        if (i)
            kt_output_write_char(output, ',');
        kt_output_write_json_string(output, frame->counters[i].name);
        kt_output_write_char(output, ':');
        kt_output_write_i64(output, frame->counters[i].count);
    }
    kt_output_write_char(output, '}');
}

static void add_span(kt_json object, const kt_span_row *span, uint32_t ticks_per_us) {
    kt_json_add_u64(object, "id", span->id);
    kt_json_add_u64(object, "parent", span->parent);
    kt_json_add_text(object, "name", span->name);
    kt_json_add_text(object, "origin", span->origin);
    kt_json_add_ticks_as_ms(object, "start", span->start_us, ticks_per_us);
    kt_json_add_ticks_as_ms(object, "len", span->duration_us, ticks_per_us);
    kt_json_add_ticks_as_ms(object, "self", span->self_us, ticks_per_us);
    kt_json_add_ticks_as_ms(object, "cpu", span->cpu_us, ticks_per_us);
    add_node_key(object, span->node);
    kt_json_add_bool(object, "cut", span->cut);
    kt_json_add_text(object, "track", span->track);
    kt_json_add_u64(object, "depth", span->depth);
    kt_json_add_text(object, "span", span->recorded_name);
}

void kt_json_write_frame(kt_json object, const kt_recording *recording,
                         const kt_frame_detail *frame) {
    static const char *const unchanged_literals[] = {
        [KT_CHANGE_UNKNOWN] = "null", [KT_CHANGED] = "false", [KT_UNCHANGED] = "true"};
    const kt_frame_row *row = &frame->row;
    uint32_t ticks_per_us = recording->ticks_per_us;
    kt_json_add_u64(object, "frame", row->frame);
    kt_json_add_u64(object, "index", row->index);
    kt_json_add_ticks_as_ms(object, "begin", row->begin_us, ticks_per_us);
    kt_json_add_ticks_as_ms(object, "finish", row->end_us, ticks_per_us);
    kt_json_add_ticks_as_ms(object, "gap", row->gap_us, ticks_per_us);
    kt_json_add_ticks_as_ms(object, "work", row->work_us, ticks_per_us);
    kt_json_add_ticks_as_ms(object, "stall", frame->stall_ticks, ticks_per_us);
    add_cause(object, &frame->cause, ticks_per_us);
    kt_json_add_u64(object, "nodes", row->nodes);
    kt_json_add_raw(object, "unchanged", unchanged_literals[row->change]);
    kt_json_add_bool(object, "overflowed", row->overflowed);
    kt_json phases = kt_json_add_object(object, "phases");
    for (kt_phase phase = 0; phase < KT_PHASE_COUNT; phase++)
        kt_json_add_ticks_as_ms(phases, kt_phase_name(phase), row->phase_us[phase], ticks_per_us);
    kt_json_add_ticks_as_ms(object, "no_phase",
                            row->end_us == KT_ABSENT ? KT_ABSENT : frame->unphased_ticks,
                            ticks_per_us);
    add_verdict(object, recording, row);
    kt_json_add_text_array(object, "causes", row->causes, row->cause_count);
    add_holders(object, row->holders, row->holder_count, false);
    add_input_path(object, &row->path, ticks_per_us);
    kt_json placements = kt_json_add_array(object, "fresh");
    for (size_t i = 0; i < row->fresh_count; i++) {
        kt_json placement = kt_json_add_object(placements, nullptr);
        add_placement(placement, &row->fresh[i]);
        add_node_key(placement, row->fresh[i].node);
    }
    kt_json_add_text_array(object, "notes", row->notes, row->note_count);
    add_counters(object, row);
}

void kt_json_write_frame_spans(kt_json object, const kt_frame_row *frame, uint32_t ticks_per_us) {
    kt_json spans = kt_json_add_array(object, "spans");
    for (size_t i = 0; i < frame->span_count; i++)
        add_span(kt_json_add_object(spans, nullptr), &frame->spans[i], ticks_per_us);
}

void kt_json_write_count_rows(kt_json parent, const char *key, const kt_count_row *rows,
                              size_t count) {
    kt_json array = kt_json_add_array(parent, key);
    for (size_t i = 0; i < count; i++) {
        kt_json object = kt_json_add_object(array, nullptr);
        kt_json_add_text(object, "name", rows[i].name);
        kt_json_add_i64(object, "count", rows[i].count);
    }
}

void kt_json_write_burn_details(kt_json object, const kt_burn_row *burn) {
    kt_json_write_count_rows(object, "causes", burn->causes, burn->cause_count);
    add_holders(object, burn->holders, burn->holder_count, true);
}

void kt_json_write_span_detail(kt_json object, const kt_span_detail *detail,
                               uint32_t ticks_per_us) {
    add_span(object, &detail->span, ticks_per_us);
    kt_json children = kt_json_add_array(object, "children");
    for (size_t i = 0; i < detail->child_count; i++)
        kt_json_add_u64(children, nullptr, detail->children[i].id);
    kt_json_add_optional_u64(object, "frame", detail->owned, detail->frame);
    add_placement(object, &detail->placement);
}

#include "import/trace/kui_records.h"

#include "base/text.h"
#include "import/trace/kui_slices.h"
#include "import/trace/tracks.h"
#include "kuitrace/limits.h"

static constexpr uint64_t MAIN_THREAD_ID = KT_TRACK_MAIN + 1;

/* Removes and returns the part of `text` before the first `separator`, or all of it. */
static kt_text split_first(kt_text *text, kt_text separator) {
    const char *match = memmem(text->data, text->size, separator.data, separator.size);
    kt_text first = {text->data, match ? (size_t)(match - text->data) : text->size};
    size_t consumed_size = first.size + (match ? separator.size : 0);
    *text = (kt_text){text->data + consumed_size, text->size - consumed_size};
    return first;
}

/* Removes and returns the part of `text` after the last space, or all of it. */
static kt_text split_last_word(kt_text *text) {
    size_t start = text->size;
    while (start && text->data[start - 1] != ' ')
        start--;
    kt_text word = {text->data + start, text->size - start};
    text->size = start ? start - 1 : 0;
    return word;
}

/* Returns the index of "<row>" if `name` is "<row> (<number>)", else KT_NONE. */
static uint32_t find_base_row_name(const kt_trace_builder *builder, uint32_t name) {
    kt_text base = kt_trace_builder_get_name(builder, name), suffix = split_last_word(&base);
    if (suffix.size < 3 || suffix.data[0] != '(' || suffix.data[suffix.size - 1] != ')' ||
        strspn(suffix.data + 1, "0123456789") != suffix.size - 2)
        return KT_NONE;
    return kt_string_table_find(&builder->names, base);
}

uint32_t kt_kui_resolve_rows(kt_trace_builder *builder) {
    kt_source_track *tracks = builder->tracks.list.items;
    kt_hash_map track_by_name = {};
    uint32_t main_track = KT_NONE;
    for (uint32_t i = (uint32_t)builder->tracks.list.count; i--;) {
        if (!tracks[i].is_thread || find_base_row_name(builder, tracks[i].name) != KT_NONE)
            continue;
        kt_trace_builder_check_allocation(builder,
                                          kt_hash_map_put(&track_by_name, tracks[i].name, i));
        if (tracks[i].thread_id == MAIN_THREAD_ID)
            main_track = i;
    }
    for (size_t i = 0; i < builder->tracks.list.count; i++) {
        uint32_t base =
            kt_hash_map_get(&track_by_name, find_base_row_name(builder, tracks[i].name));
        if (tracks[i].is_thread && base != KT_NONE)
            tracks[i].alias = base;
    }
    kt_hash_map_free(&track_by_name);
    return main_track;
}

static kt_text get_text(const kt_kui_record_writer *writer, uint32_t name) {
    return kt_trace_builder_get_name(writer->output->builder, name);
}

static uint32_t get_text_id(kt_kui_record_writer *writer, kt_text text) {
    return kt_writer_name(&writer->output->writer, text);
}

/* Returns the id of the name of `event` without its first word: "key" for "input key". */
static uint32_t get_subject_id(kt_kui_record_writer *writer, const kt_trace_event *event) {
    kt_text name = get_text(writer, event->name);
    split_first(&name, KT_TEXT(" "));
    return get_text_id(writer, name);
}

static void write_pending_record(kt_kui_record_writer *writer, kt_record *record,
                                 uint64_t time_ns) {
    if (!record->kind || record->time_us > time_ns)
        return;
    kt_writer_put(&writer->output->writer, record);
    memset(record, 0, sizeof *record);
}

void kt_kui_record_writer_finish(kt_kui_record_writer *writer) {
    write_pending_record(writer, &writer->pending_end, UINT64_MAX);
    write_pending_record(writer, &writer->pending_present, UINT64_MAX);
}

static void begin_frame(kt_kui_record_writer *writer, const kt_trace_event *event,
                        uint64_t time_ns) {
    kt_kui_record_writer_finish(writer);
    writer->frame_count++;
    writer->frame_number = event->kui_values[0];
    uint32_t causes[KT_MAX_CAUSES];
    size_t cause_count = 0;
    for (kt_text list = get_text(writer, event->label); list.size && cause_count < KT_MAX_CAUSES;)
        causes[cause_count++] = get_text_id(writer, split_first(&list, KT_TEXT(", ")));
    kt_writer_put(&writer->output->writer,
                  &(kt_record){.kind = KT_FRAME_BEGIN,
                               .time_us = time_ns,
                               .begin = {writer->frame_number, causes, cause_count}});
    if (event->flags & KT_TRACE_IS_CUT)
        return;
    writer->pending_end =
        (kt_record){.kind = KT_FRAME_END,
                    .time_us = time_ns + event->duration_ns,
                    .end = {writer->frame_number, (kt_change)(uint8_t)event->kui_values[1],
                            (uint32_t)(event->kui_values[1] >> 32)}};
}

/* `list` has items "<what> <who>[ node <hex>]", separated by "; ". */
static void write_holders(kt_kui_record_writer *writer, kt_text list) {
    while (list.size) {
        kt_record record = {.kind = KT_HOLDER, .holder.frame = writer->frame_number};
        kt_text who = split_first(&list, KT_TEXT("; "));
        record.holder.what = get_text_id(writer, split_first(&who, KT_TEXT(" ")));
        kt_text remainder = who, digits = split_last_word(&remainder);
        uint64_t node;
        if (kt_text_equals(split_last_word(&remainder), KT_TEXT("node")) &&
            kt_kui_parse_node(digits, &node)) {
            record.holder.node = node;
            who = remainder;
        }
        record.holder.who = get_text_id(writer, who);
        kt_writer_put(&writer->output->writer, &record);
    }
}

/* The present follows the render and the wait. They start with the frame's first present slice,
 * or, if the export has none, at the frame's end. */
static void set_present_time(kt_record *present, uint64_t start_ns) {
    present->time_us = kt_add_saturating(
        start_ns, kt_add_saturating(present->present.render_us, present->present.wait_us));
}

static void add_frame_event(kt_kui_record_writer *writer, const kt_trace_event *event,
                            uint64_t time_ns) {
    kt_record *present = &writer->pending_present;
    if (event->kui_role == KT_KUI_ROLE_FRAME) {
        begin_frame(writer, event, time_ns);
    } else if (event->kui_role == KT_KUI_ROLE_HOLDERS) {
        write_holders(writer, get_text(writer, event->label));
    } else if (event->kui_role == KT_KUI_ROLE_PRESENT) {
        *present = (kt_record){
            .kind = KT_PRESENT,
            .present = {writer->frame_number, event->kui_values[0], event->kui_values[1]}};
        set_present_time(present, kt_max(writer->pending_end.time_us, time_ns));
        writer->is_present_time_final = false;
    } else if (event->kui_role == KT_KUI_ROLE_COUNTER) {
        uint32_t name_id = kt_record_output_get_name_id(writer->output, event->name, 0);
        kt_writer_put(&writer->output->writer,
                      &(kt_record){.kind = KT_COUNTER,
                                   .time_us = time_ns,
                                   .counter = {writer->frame_number, name_id,
                                               (int64_t)event->kui_values[0]}});
    } else if (event->kui_values[0] == writer->frame_number && !writer->is_present_time_final) {
        set_present_time(present, time_ns);
        writer->is_present_time_final = true;
    }
}

static void write_span(kt_record_output *output, const kt_trace_event *event) {
    kt_span_record span = {.track = kt_record_output_get_track_id(output, event->track, 0),
                           .id = (uint32_t)(event->kui_values[1] >> 32),
                           .parent = (uint32_t)event->kui_values[1],
                           .node = event->kui_values[0]};
    kt_record_output_write_span(output, event, &span);
}

static kt_record make_placement_record(kt_kui_record_writer *writer, const kt_trace_event *event) {
    kt_record record = {.kind = KT_PLACEMENT, .placement.node = event->kui_values[0]};
    kt_text component = get_text(writer, event->name);
    record.placement.answer = get_text_id(writer, split_last_word(&component));
    record.placement.component = get_text_id(writer, component);
    record.placement.why = kt_record_output_get_name_id(writer->output, event->label, 0);
    return record;
}

/* Returns the record for an event that is neither a span nor part of a frame, without its time. */
static kt_record make_instant_record(kt_kui_record_writer *writer, const kt_trace_event *event) {
    const uint64_t *values = event->kui_values;
    if (event->kui_role == KT_KUI_ROLE_SLEEP)
        return (kt_record){.kind = KT_LOOP, .loop = {KT_LOOP_SLEEP, 0, values[0]}};
    if (event->kui_role == KT_KUI_ROLE_NOTE)
        return (kt_record){.kind = KT_NOTE, .note = {get_text(writer, event->label)}};
    if (event->kui_role == KT_KUI_ROLE_PLACEMENT)
        return make_placement_record(writer, event);
    uint32_t subject = get_subject_id(writer, event);
    switch (event->kui_role) {
    case KT_KUI_ROLE_LOOP:
        bool is_os_event = kt_text_starts_with(get_text(writer, event->name), KT_TEXT("os "));
        return (kt_record){.kind = KT_LOOP,
                           .loop = {is_os_event ? KT_LOOP_OS : KT_LOOP_WOKE, subject, KT_ABSENT}};
    case KT_KUI_ROLE_INPUT:
        return (kt_record){.kind = KT_INPUT,
                           .input = {subject, (uint32_t)values[1], values[0], event->duration_ns}};
    case KT_KUI_ROLE_EVENT:
        return (kt_record){.kind = KT_EVENT, .event = {subject, values[0]}};
    case KT_KUI_ROLE_WAKE:
        return (kt_record){.kind = KT_WAKE, .wake = {subject}};
    default:
        return (kt_record){
            .kind = KT_REQUEST,
            .request = {subject, kt_record_output_get_name_id(writer->output, event->label, 0)}};
    }
}

void kt_kui_record_writer_add_event(kt_kui_record_writer *writer, const kt_trace_event *event) {
    uint64_t time_ns = kt_record_output_get_time(writer->output, event);
    if (event->kui_role != KT_KUI_ROLE_PRESENT)
        write_pending_record(writer, &writer->pending_end, time_ns);
    if (writer->is_present_time_final)
        write_pending_record(writer, &writer->pending_present, time_ns);
    if (event->kui_role == KT_KUI_ROLE_SPAN) {
        write_span(writer->output, event);
    } else if (event->kui_role <= KT_KUI_ROLE_PRESENT_SLICE ||
               event->kui_role == KT_KUI_ROLE_COUNTER) {
        if (writer->writes_frames)
            add_frame_event(writer, event, time_ns);
    } else {
        kt_record record = make_instant_record(writer, event);
        record.time_us = time_ns;
        kt_writer_put(&writer->output->writer, &record);
    }
}

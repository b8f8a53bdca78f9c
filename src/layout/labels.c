#include "layout/labels.h"

#include "index/recording.h"
#include "layout/layout_types.h"
#include "layout/slice.h"

static uint32_t intern_label(kt_layout_builder *builder, kt_text text) {
    uint32_t label = kt_string_table_intern(&builder->layout->labels, text);
    return kt_layout_check_allocation(builder, label != KT_NONE) ? label : KT_LABEL_EMPTY;
}

void kt_layout_init_labels(kt_layout_builder *builder) {
    static const char *const fixed_labels[KT_FIXED_LABEL_COUNT] = {
        [KT_LABEL_EMPTY] = "",
        [KT_LABEL_FRAME] = "frame",
        [KT_LABEL_PRESENT] = "present",
        [KT_LABEL_LOOP] = "loop",
        [KT_LABEL_INPUT] = "input",
        [KT_LABEL_EVENT] = "event",
        [KT_LABEL_WAKE] = "wake",
        [KT_LABEL_REQUEST] = "request",
        [KT_LABEL_MARK] = "mark",
        [KT_LABEL_PLACEMENT] = "placement",
        [KT_LABEL_NOTE] = "note",
        [KT_LABEL_RENDER] = "render",
        [KT_LABEL_VSYNC_WAIT] = "vsync wait",
        [KT_LABEL_ASLEEP] = "asleep",
        [KT_LABEL_WOKE] = "woke",
        [KT_LABEL_OS] = "os",
        [KT_LABEL_UNNAMED] = "(unnamed)",
        [KT_LABEL_EXTENSION] = "extension"};
    for (size_t i = 0; i < KT_FIXED_LABEL_COUNT; i++)
        intern_label(builder, kt_text_of(fixed_labels[i]));
    const kt_recording *recording = builder->recording;
    builder->max_label_bytes =
        KT_MAX_LABEL_BASE_BYTES + KT_MAX_LABEL_RATIO * recording->metadata.texts.bytes.count;
    kt_layout_check_allocation(
        builder,
        KT_VECTOR_EXTEND(builder->label_by_text_index, recording->metadata.texts.count) &&
            KT_VECTOR_EXTEND(builder->label_by_cause_list, recording->frames.cause_lists.count));
}

bool kt_layout_check_buffer(kt_layout_builder *builder, const kt_output *buffer) {
    if (kt_layout_has_failed(builder) || !kt_output_check(buffer, &builder->error))
        return false;
    if (builder->layout->labels.bytes.count + kt_output_get_size(buffer) > builder->max_label_bytes)
        return kt_fail_limit(&builder->error, builder->recording->file.name, KT_ABSENT,
                             builder->max_label_bytes, "bytes of labels composed from its names");
    return true;
}

uint32_t kt_layout_intern_buffer(kt_layout_builder *builder, kt_output *buffer) {
    uint32_t label = kt_layout_check_buffer(builder, buffer)
                         ? intern_label(builder, kt_output_get_text(buffer))
                         : KT_LABEL_EMPTY;
    kt_output_clear(buffer);
    return label;
}

uint32_t kt_layout_get_text_label_slow_path(kt_layout_builder *builder, uint32_t text_index) {
    if (text_index == KT_TEXT_INDEX_EMPTY)
        return KT_LABEL_EMPTY;
    kt_text text = kt_string_table_get(&builder->recording->metadata.texts, text_index);
    return builder->label_by_text_index.items[text_index] = intern_label(builder, text);
}

uint32_t kt_layout_join_labels(kt_layout_builder *builder, uint32_t first_label,
                               uint32_t second_label) {
    uint64_t key = kt_pack_u32_pair(first_label, second_label);
    uint32_t label = kt_hash_map_get(&builder->label_by_pair, key);
    if (label != KT_NONE)
        return label;
    kt_output *buffer = &builder->text_buffer;
    kt_output_clear(buffer);
    kt_output_write_text(buffer, kt_track_layout_get_label(builder->layout, first_label));
    kt_output_write_char(buffer, ' ');
    kt_output_write_text(buffer, kt_track_layout_get_label(builder->layout, second_label));
    label = kt_layout_intern_buffer(builder, buffer);
    kt_layout_check_allocation(builder, kt_hash_map_put(&builder->label_by_pair, key, label));
    return label;
}

uint32_t kt_layout_get_causes_label(kt_layout_builder *builder, const kt_frame *frame) {
    const kt_recording *recording = builder->recording;
    uint32_t *label = &builder->label_by_cause_list.items[frame->cause_list_index];
    size_t cause_count = kt_frame_table_get_cause_count(&recording->frames, frame);
    if (*label || !cause_count)
        return *label;
    kt_output *buffer = &builder->text_buffer;
    kt_output_clear(buffer);
    for (size_t i = 0; i < cause_count && kt_layout_check_buffer(builder, buffer); i++) {
        uint32_t name_id = kt_frame_table_get_cause(&recording->frames, frame, i);
        kt_output_write_string(buffer, i ? ", " : "");
        kt_output_write_text(buffer, kt_metadata_get_name(&recording->metadata, name_id));
    }
    return *label = kt_layout_intern_buffer(builder, buffer);
}

/* Interns the labels of a layout. On failure, each function returns KT_LABEL_EMPTY. */
#ifndef KT_LAYOUT_LABELS_H
#define KT_LAYOUT_LABELS_H

#include "format/metadata.h"
#include "index/frame_table.h"
#include "layout/builder.h"

/* Interns the fixed labels and allocates the caches. */
void kt_layout_init_labels(kt_layout_builder *builder);

/* Returns false and records an error if a write to `buffer` failed, or if its text and the labels
 * exceed their limit. Composing long names can otherwise multiply the size of the input. */
bool kt_layout_check_buffer(kt_layout_builder *builder, const kt_output *buffer);

/* Returns the label of the text in `buffer`, and clears `buffer`. */
uint32_t kt_layout_intern_buffer(kt_layout_builder *builder, kt_output *buffer);

uint32_t kt_layout_get_text_label_slow_path(kt_layout_builder *builder, uint32_t text_index);

/* Returns the label of the text at `text_index` in the recording's metadata. */
KT_INLINE uint32_t kt_layout_get_text_label(kt_layout_builder *builder, uint32_t text_index) {
    uint32_t label = builder->label_by_text_index.items[text_index];
    return KT_LIKELY(label) ? label : kt_layout_get_text_label_slow_path(builder, text_index);
}

/* Returns the label of the recorded name `name_id`. */
KT_INLINE uint32_t kt_layout_get_name_label(kt_layout_builder *builder, uint32_t name_id) {
    return kt_layout_get_text_label(
        builder, kt_metadata_get_name_index(&builder->recording->metadata, name_id));
}

/* Returns the label "<first> <second>". */
uint32_t kt_layout_join_labels(kt_layout_builder *builder, uint32_t first_label,
                               uint32_t second_label);

/* Returns the label of the causes of `frame`, separated by commas. */
uint32_t kt_layout_get_causes_label(kt_layout_builder *builder, const kt_frame *frame);

#endif

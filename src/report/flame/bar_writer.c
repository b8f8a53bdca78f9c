#include "report/flame/bar_writer.h"

#include "base/memory.h"
#include "base/thread_pool.h"
#include "calltree/weights.h"
#include "render/styled_output.h"
#include "render/truncation.h"
#include "render/xml.h"
#include "report/flame/color.h"
#include "report/flame/layout.h"
#include "report/flame/palette.h"
#include "report/tree/name_format.h"
#include "report/tree/weight_format.h"

#include <inttypes.h>

static constexpr int LABEL_PADDING = 4;
static constexpr int MIN_LABEL_COLUMNS = 3;
static constexpr int MIN_LABEL_FONT_SIZE = 6;
static constexpr size_t BARS_PER_JOB = KT_BLOCK_BYTES / 128;

/* The state of one job slot. */
typedef struct bar_writer {
    const kt_tree *tree;
    const kt_flame_options *options;
    const kt_flame_layout *layout;
    double top;
    kt_output output;
    kt_output text_buffer; /* Not yet escaped. */
} bar_writer;

/* Escapes the text buffer to the output, in at most `max_width` columns, and clears it. */
static void flush_text(bar_writer *writer, size_t max_width) {
    kt_output_write_xml_truncated(&writer->output, kt_output_get_text(&writer->text_buffer),
                                  max_width);
    kt_output_clear(&writer->text_buffer);
}

/* Inline, so that `prefix` is copied with a constant size. */
KT_INLINE void write_prefixed_number(kt_output *output, const char *prefix, double value,
                                     int decimal_count) {
    kt_output_write_string(output, prefix);
    kt_output_write_fixed(output, value, decimal_count, "");
}

/* The tooltip matches describeNode in viewer/flame_model.js. */
static void format_subtree_weight(bar_writer *writer, const kt_bar *bar) {
    const kt_tree *tree = writer->tree;
    kt_output *text = &writer->text_buffer;
    kt_format_weight(text, &tree->unit, kt_tree_get_total(tree, KT_TREE_AFTER, bar->node_index),
                     true);
    kt_output_write_string(text, kt_get_rate_suffix(tree));
    write_prefixed_number(text, " in subtree, ", 100 * bar->width, 2);
    kt_output_write_char(text, '%');
    if (tree->side_count == 1)
        return;
    double change = kt_tree_get_total_change(tree, bar->node_index);
    kt_output_write_string(text, change == 0 ? "; unchanged" : "; ");
    if (change == 0)
        return;
    kt_format_weight_change(text, &tree->unit, change, false);
    kt_output_write_string(text, ", ");
    kt_format_relative_change(text, kt_tree_get_total(tree, KT_TREE_BEFORE, bar->node_index),
                              change);
}

static void format_function_weight(bar_writer *writer, size_t node_index) {
    const kt_tree *tree = writer->tree;
    kt_output *text = &writer->text_buffer;
    double self = kt_tree_get_self(tree, KT_TREE_AFTER, node_index);
    kt_output_write_string(text, "; ");
    kt_format_weight(text, &tree->unit, self, false);
    write_prefixed_number(text, " in function, ", 100 * self / writer->layout->full_weight, 2);
    kt_output_write_char(text, '%');
    if (tree->side_count == 2 && kt_tree_get_self_change(tree, node_index) != 0) {
        kt_output_write_string(text, ", ");
        kt_format_weight_change(text, &tree->unit, kt_tree_get_self_change(tree, node_index),
                                false);
    }
    uint64_t call_count = kt_tree_get_cost(tree, KT_TREE_AFTER, node_index).call_stats.call_count;
    if (!call_count)
        return;
    kt_output_write_string(text, "; ");
    kt_format_grouped_number(text, (double)call_count);
    kt_output_printf(text, " call%s; ", kt_get_plural_suffix(call_count));
    kt_write_name(text, kt_tree_get_origin(tree, node_index));
}

static void format_node_name(bar_writer *writer, size_t node_index) {
    kt_text name = kt_remove_annotation(kt_tree_get_name(writer->tree, node_index));
    if (name.size <= KT_MAX_REPEATED_NAME_WIDTH)
        kt_output_write_text(&writer->text_buffer, name);
    else
        kt_write_shortened_text(&writer->text_buffer, name, KT_MAX_REPEATED_NAME_WIDTH);
}

/* Formats the name of `bar`, or of the fold that it starts. */
static void format_name(bar_writer *writer, const kt_bar *bar) {
    kt_output *text = &writer->text_buffer;
    if (bar->fold_length)
        kt_output_printf(text, "%" PRIu32 " frames: ", bar->fold_length);
    format_node_name(writer, bar->node_index);
    if (!bar->fold_length)
        return;
    const kt_bar *last = bar;
    for (uint32_t i = 1; i < bar->fold_length; i++)
        last = &writer->layout->bars.items[last->last_drawn_child_index];
    kt_output_write_string(text, " to ");
    format_node_name(writer, last->node_index);
}

static void write_tooltip(bar_writer *writer, const kt_bar *bar) {
    format_name(writer, bar);
    kt_output_write_string(&writer->text_buffer, " (");
    format_subtree_weight(writer, bar);
    if (!bar->fold_length)
        format_function_weight(writer, bar->node_index);
    kt_output_write_char(&writer->text_buffer, ')');
    kt_output_write_string(&writer->output, "<title>");
    flush_text(writer, SIZE_MAX);
    kt_output_write_string(&writer->output, "</title>");
}

static void write_shapes(bar_writer *writer, const kt_bar *bar, kt_color color) {
    const kt_flame_options *options = writer->options;
    kt_output *output = &writer->output;
    double content_width = kt_flame_get_content_width(options);
    double x = KT_FLAME_MARGIN + bar->x * content_width, width = bar->width * content_width;
    size_t row_index =
        options->is_inverted ? bar->row_index : writer->layout->row_count - 1 - bar->row_index;
    double y = writer->top + (double)row_index * options->row_height;
    double height = options->row_height - 1, font_size = kt_flame_get_font_size(options);
    write_prefixed_number(output, "<rect x=\"", x, 2);
    write_prefixed_number(output, "\" y=\"", y, 1);
    /* The gap after a bar is 1 pixel, or less for a narrow bar. */
    write_prefixed_number(output, "\" width=\"", width - fmin(1, width / 4), 2);
    write_prefixed_number(output, "\" height=\"", height, 1);
    kt_output_write_string(output, "\" rx=\"2\" fill=\"");
    if (bar->fold_length)
        kt_output_write_string(output, "url(#hatch)");
    else
        kt_color_write_css(output, color);
    kt_output_write_string(output, "\"/>");
    double column_count = (width - 2 * LABEL_PADDING) / (font_size * options->glyph_width);
    if (font_size < MIN_LABEL_FONT_SIZE || column_count < MIN_LABEL_COLUMNS)
        return;
    write_prefixed_number(output, "<text x=\"", x + LABEL_PADDING, 2);
    write_prefixed_number(output, "\" y=\"", y + height / 2 + font_size * 0.35, 1);
    kt_output_write_string(output, "\">");
    format_name(writer, bar);
    flush_text(writer, (size_t)column_count);
    kt_output_write_string(output, "</text>");
}

static void write_bar(bar_writer *writer, const kt_bar *bar) {
    kt_color color = kt_bar_get_color(writer->tree, writer->options, bar);
    if (bar->fold_length)
        kt_output_write_string(&writer->output, "<g class=\"fold\">");
    else
        kt_output_write_string(&writer->output,
                               kt_color_is_dark(color) ? "<g class=\"dark\">" : "<g>");
    write_tooltip(writer, bar);
    write_shapes(writer, bar, color);
    kt_output_write_string(&writer->output, "</g>\n");
}

static bar_writer *get_job_writer(bar_writer *writers, size_t job_index) {
    return &writers[job_index % kt_thread_pool_get_slot_count(writers->options->thread_pool)];
}

/* A kt_job_function whose context is the array of bar_writer. */
static bool write_bar_range(void *context, size_t job_index, kt_error *error) {
    bar_writer *writer = get_job_writer(context, job_index);
    const kt_bar *bars = writer->layout->bars.items;
    size_t end_index = kt_min((job_index + 1) * BARS_PER_JOB, writer->layout->bars.count);
    kt_output_clear(&writer->output);
    for (size_t i = job_index * BARS_PER_JOB; i < end_index; i++) {
        if (!bars[i].is_drawn || (bars[i].is_folded && !bars[i].fold_length))
            continue;
        kt_tree_prefetch_node(writer->tree,
                              bars[kt_min(i + KT_BAR_PREFETCH_DISTANCE, end_index - 1)].node_index);
        write_bar(writer, &bars[i]);
    }
    return kt_output_check(&writer->output, error) && kt_output_check(&writer->text_buffer, error);
}

[[nodiscard]] static bool run_bar_jobs(kt_output *output, bar_writer *writers, kt_error *error) {
    size_t job_count = (writers->layout->bars.count + BARS_PER_JOB - 1) / BARS_PER_JOB;
    kt_job_queue *queue = kt_job_queue_create(writers->options->thread_pool, 0, job_count,
                                              write_bar_range, writers, error);
    if (!queue)
        return false;
    size_t job_index = 0;
    for (; job_index < job_count && kt_job_queue_wait_next(queue, error); job_index++)
        kt_output_write_text(output,
                             kt_output_get_text(&get_job_writer(writers, job_index)->output));
    kt_job_queue_free(queue);
    return job_index == job_count;
}

void kt_svg_write_bars(kt_output *output, const kt_tree *tree, const kt_flame_options *options,
                       const kt_flame_layout *layout, double top) {
    kt_error error;
    size_t slot_count = kt_thread_pool_get_slot_count(options->thread_pool);
    bar_writer *writers = kt_allocate(slot_count, sizeof *writers, &error);
    if (!writers) {
        kt_output_set_error(output, &error);
        return;
    }
    for (size_t i = 0; i < slot_count; i++) {
        writers[i] = (bar_writer){.tree = tree, .options = options, .layout = layout, .top = top};
        kt_output_init(&writers[i].output);
        kt_output_init(&writers[i].text_buffer);
    }
    kt_output_printf(output, "<g id=\"frames\" font-size=\"%g\">\n",
                     kt_flame_get_font_size(options));
    if (!run_bar_jobs(output, writers, &error))
        kt_output_set_error(output, &error);
    kt_output_write_string(output, "</g>\n");
    for (size_t i = 0; i < slot_count; i++) {
        kt_output_free(&writers[i].output);
        kt_output_free(&writers[i].text_buffer);
    }
    free(writers);
}

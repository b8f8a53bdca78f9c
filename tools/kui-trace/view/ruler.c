/* Marks are labeled in the largest unit that the visible range contains. To keep the labels short,
 * they are offsets from a multiple of the next larger unit, which is shown at the left:
 * "421.853 s  +620 µs  +640 µs". */
#include "kui-trace/view/ruler.h"

#include "base/text.h"
#include "kui-trace/view/canvas.h"
#include "kui-trace/view/labels.h"
#include "kui-trace/view/viewport.h"

static constexpr size_t MIN_LABEL_SPACING = 3;

typedef struct ruler_scale {
    const char *unit_name;
    uint64_t unit_ticks;
    uint64_t base_ticks; /* The labels are relative to this time. */
    int base_decimal_count;
} ruler_scale;

static ruler_scale select_scale(const view_state *view) {
    static const char *const unit_names[] = {"s", "ms", "µs", "ns"};
    uint64_t unit_ticks = 1'000'000ULL * view->recording->ticks_per_us;
    int unit_index = 0;
    for (; unit_ticks > view->width_ticks; unit_ticks /= 1000)
        unit_index++;
    uint64_t base_unit_ticks = unit_ticks * 1000;
    return (ruler_scale){.unit_name = unit_names[unit_index],
                         .unit_ticks = unit_ticks,
                         .base_ticks =
                             unit_index ? view->from_ticks / base_unit_ticks * base_unit_ticks : 0,
                         .base_decimal_count = (unit_index - 1) * 3};
}

/* Returns a label with enough decimals to distinguish marks that are `step_ticks` apart. */
static kt_text format_label(view_state *view, const ruler_scale *scale, uint64_t time_ticks,
                            uint64_t step_ticks) {
    int decimal_count = 0;
    for (uint64_t digit_ticks = scale->unit_ticks; digit_ticks > step_ticks; digit_ticks /= 10)
        decimal_count++;
    kt_output_clear(&view->text_buffer);
    kt_output_printf(&view->text_buffer, "▏%s%.*f %s", scale->base_ticks ? "+" : "", decimal_count,
                     (double)(time_ticks - scale->base_ticks) / (double)scale->unit_ticks,
                     scale->unit_name);
    return kt_output_get_text(&view->text_buffer);
}

/* Returns the smallest of 1, 2, 5, 10, 20 and so on that separates the labels. */
static uint64_t select_step(view_state *view, const ruler_scale *scale) {
    uint64_t step_ticks = 1;
    for (int i = 0; step_ticks < view->width_ticks; i++) {
        kt_text label = format_label(view, scale, view_get_end_ticks(view), step_ticks);
        if (view_get_column(view, view->from_ticks + step_ticks) >=
            (double)(kt_text_get_width(label) + MIN_LABEL_SPACING))
            break;
        step_ticks = i % 3 == 1 ? step_ticks / 2 * 5 : step_ticks * 2;
    }
    return step_ticks;
}

void view_draw_ruler(view_state *view) {
    view_canvas *canvas = &view->canvas;
    ruler_scale scale = select_scale(view);
    int y = view->geometry.ruler_y, min_x = 0;
    if (scale.base_ticks) {
        kt_output_clear(&view->text_buffer);
        view_write_seconds(view, &view->text_buffer, scale.base_ticks, scale.base_decimal_count);
        min_x = 1 + view_canvas_write(canvas, 0, canvas->width, y,
                                      kt_output_get_text(&view->text_buffer), VIEW_STYLE_DIM);
    }
    uint64_t step_ticks = select_step(view, &scale);
    for (uint64_t time_ticks = (view->from_ticks + step_ticks - 1) / step_ticks * step_ticks;
         time_ticks < view_get_end_ticks(view); time_ticks += step_ticks) {
        int x = view->geometry.axis_x + (int)(view_get_column(view, time_ticks) + 0.5);
        kt_text label = format_label(view, &scale, time_ticks, step_ticks);
        if (x >= min_x && x + (int)kt_text_get_width(label) <= canvas->width)
            view_canvas_write(canvas, x, canvas->width, y, label, VIEW_STYLE_DIM);
    }
}

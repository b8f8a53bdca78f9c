#include "kui-trace/view/labels.h"

#include "index/recording.h"
#include "layout/slice.h"
#include "layout/slice_index.h"

#include <inttypes.h>
#include <math.h>

void view_write_duration(const view_state *view, kt_output *output, uint64_t ticks) {
    uint32_t ticks_per_us = view->recording->ticks_per_us;
    double us = (double)ticks / ticks_per_us;
    if (us >= 1e6)
        kt_output_write_fixed(output, us / 1e6, 3, " s");
    else if (us >= 1e3)
        kt_output_write_fixed(output, us / 1e3, 2, " ms");
    else if (ticks % ticks_per_us == 0)
        kt_output_write_fixed(output, us, 0, " µs");
    else if (us >= 1)
        kt_output_write_fixed(output, us, 3, " µs");
    else
        kt_output_printf(output, "%" PRIu64 " ns", ticks);
}

void view_write_seconds(const view_state *view, kt_output *output, uint64_t time_ticks,
                        int decimal_count) {
    uint32_t ticks_per_us = view->recording->ticks_per_us;
    uint64_t ticks_per_second = 1'000'000ULL * ticks_per_us;
    char fraction[KT_INTEGER_BUFFER_SIZE];
    kt_snprintf(fraction, sizeof fraction, ".%09" PRIu64,
                time_ticks % ticks_per_second * (1000 / ticks_per_us));
    kt_output_printf(output, "%" PRIu64 "%.*s s", time_ticks / ticks_per_second,
                     decimal_count ? decimal_count + 1 : 0, fraction);
}

void view_write_value(kt_output *output, double value) {
    bool is_integer = (value == trunc(value) || fabs(value) >= 1e5) && fabs(value) < 1e19;
    kt_output_printf(output, is_integer ? "%.0f" : "%.6g", value);
}

kt_text view_get_slice_name(view_state *view, const kt_indexed_slice *slice) {
    const kt_slice_class *properties = kt_slice_index_get_class(&view->index, slice);
    if (properties->kind != KT_SLICE_FRAME)
        return kt_slice_index_get_label(&view->index, properties->name_label);
    kt_output_clear(&view->text_buffer);
    kt_output_printf(&view->text_buffer, "frame %" PRIu64,
                     kt_recording_get_frame(view->recording, slice->id)->number);
    return kt_output_get_text(&view->text_buffer);
}

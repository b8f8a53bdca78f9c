#include "recorder/counter_sums.h"

bool kt_counter_sums_add(kt_counter_sums *counters, uint32_t name_id, int64_t value) {
    size_t index = kt_hash_map_get_or_assign_id(&counters->index_by_name, name_id);
    if (index == KT_NONE || !KT_VECTOR_EXTEND(counters->sums, index + 1))
        return false;
    kt_counter_sum *sum = &counters->sums.items[index];
    *sum = (kt_counter_sum){kt_add_signed_saturating(sum->value, value), name_id, true};
    return true;
}

void kt_counter_sums_write(kt_counter_sums *counters, kt_writer *writer, uint64_t frame_number,
                           uint64_t time_us) {
    for (size_t i = 0; i < counters->sums.count; i++) {
        kt_counter_sum sum = counters->sums.items[i];
        if (!sum.is_pending)
            continue;
        kt_record counter = {KT_COUNTER, time_us,
                             .counter = {frame_number, sum.name_id, sum.value}};
        kt_record gauge = {KT_GAUGE, time_us, .gauge = {sum.name_id, (double)sum.value}};
        kt_writer_put(writer, frame_number ? &counter : &gauge);
        counters->sums.items[i] = (kt_counter_sum){};
    }
}

void kt_counter_sums_free(kt_counter_sums *counters) {
    KT_VECTOR_FREE(counters->sums);
    kt_hash_map_free(&counters->index_by_name);
}

/* Reads the system's clocks. */
#ifndef KT_BASE_CLOCK_H
#define KT_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

/* `clock_id` is CLOCK_MONOTONIC or CLOCK_REALTIME. */
static inline uint64_t kt_read_clock_us(clockid_t clock_id) {
    struct timespec now;
    clock_gettime(clock_id, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint32_t)now.tv_nsec / 1000;
}

static inline uint64_t kt_read_clock_ms(clockid_t clock_id) {
    return kt_read_clock_us(clock_id) / 1000;
}

#endif

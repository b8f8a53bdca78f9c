/* Progress reporting through the caller's kt_progress callback. */
#ifndef KT_BASE_PROGRESS_H
#define KT_BASE_PROGRESS_H

#include "kuitrace/base.h"

/* Reports that `done` of `total` units of `stage` are complete. `total` is 0 if it is unknown. Does
 * nothing if `progress` or its callback is null. */
static inline void kt_progress_report(const kt_progress *progress, const char *stage, uint64_t done,
                                      uint64_t total) {
    if (progress && progress->step)
        progress->step(progress->context, stage, done, total);
}

#endif

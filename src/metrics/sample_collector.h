/* The pass over a recording that collects what sums cannot give: sample summaries for the noise
 * tests, stalls, and percentiles of call durations. */
#ifndef KT_METRICS_SAMPLE_COLLECTOR_H
#define KT_METRICS_SAMPLE_COLLECTOR_H

#include "analysis/aggregate.h"
#include "metrics/metric_set.h"
#include "timeline/selection.h"

typedef struct kt_sample_request {
    bool has_summaries;
    bool has_call_percentiles; /* Exact; holds the longest 5% of each span's calls in memory. */
} kt_sample_request;

/* Adds to `set` what `request` names, and with frames also the metrics of stalls. `aggregate` is
 * that of `selection`, and the groups of `set` are the overview, then one for each span group and
 * each series of `aggregate`, in its order. Fails if the recording cannot be read or memory runs
 * out. */
[[nodiscard]] bool kt_collect_samples(kt_metric_set *set, const kt_selection *selection,
                                      const kt_aggregate *aggregate, kt_sample_request request,
                                      kt_error *error);

#endif

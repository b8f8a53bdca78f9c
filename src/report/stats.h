/* The output of `stats`. Write errors are stored in the output. */
#ifndef KT_REPORT_STATS_H
#define KT_REPORT_STATS_H

#include "analysis/stats.h"
#include "render/styled_output.h"

void kt_write_stats_text(kt_styled_output styled, const kt_stats *stats);

/* Writes one JSON object and a line feed. */
void kt_write_stats_json(kt_output *output, const kt_stats *stats);

#endif

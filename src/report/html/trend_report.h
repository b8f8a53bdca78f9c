/* `trend --format html`: a chart of each changed metric, with the onset of each change. */
#ifndef KT_REPORT_HTML_TREND_REPORT_H
#define KT_REPORT_HTML_TREND_REPORT_H

#include "regression/trend_result.h"

/* Writes one self-contained HTML file. Errors are stored in `output`. */
void kt_trend_write_html(kt_output *output, const kt_trend *trend);

#endif

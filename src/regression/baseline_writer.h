/* Stores a build as a baseline file. */
#ifndef KT_REGRESSION_BASELINE_WRITER_H
#define KT_REGRESSION_BASELINE_WRITER_H

#include "regression/build.h"

/* Writes `build`, which was measured with KT_MEASURE_ALL. Errors are stored in `output`. */
void kt_baseline_write(kt_output *output, const kt_build *build);

#endif

/* The two kinds of line in `perf script` output. Every parsed text points into the line. */
#ifndef KT_IMPORT_PROFILE_PERF_SYNTAX_H
#define KT_IMPORT_PROFILE_PERF_SYNTAX_H

#include "kuitrace/base.h"

/* "COMM [PID/]TID [[CPU]] [TIME:] [PERIOD] EVENT: [REST]". An absent text is empty. */
typedef struct kt_perf_header {
    kt_text command, pid, tid;
    kt_text event; /* Without its final colon. */
    kt_text rest;
    uint64_t time_ns; /* Or KT_ABSENT. */
    uint64_t period;  /* Or 0. */
} kt_perf_header;

/* "ADDRESS SYMBOL (MODULE)". */
typedef struct kt_perf_frame {
    kt_text address, symbol, module;
} kt_perf_frame;

/* Each returns whether `line` is of that kind, and if so fills its second parameter. */
bool kt_parse_perf_header(kt_text line, kt_perf_header *header);
bool kt_parse_perf_frame(kt_text line, kt_perf_frame *frame);

#endif

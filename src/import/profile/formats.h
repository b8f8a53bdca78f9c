/* One importer per profile format. */
#ifndef KT_IMPORT_PROFILE_FORMATS_H
#define KT_IMPORT_PROFILE_FORMATS_H

#include "import/importer.h"

extern const kt_importer kt_bpftrace_importer, kt_cpuprofile_importer, kt_dtrace_importer,
    kt_folded_importer, kt_heapprofile_importer, kt_jstack_importer, kt_perf_script_importer,
    kt_pprof_importer, kt_pprof_raw_importer, kt_speedscope_importer, kt_systemtap_importer;

#endif

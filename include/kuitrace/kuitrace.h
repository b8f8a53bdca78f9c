/* All of libkuitrace: record, read, query, compare and export performance traces and profiles. */
#ifndef KUITRACE_KUITRACE_H
#define KUITRACE_KUITRACE_H

#include "kuitrace/call_tree.h"
#include "kuitrace/export.h"
#include "kuitrace/limits.h"
#include "kuitrace/query.h"
#include "kuitrace/record.h"
#include "kuitrace/recorder.h"
#include "kuitrace/regression.h"
#include "kuitrace/timeline.h"

#endif

/* A seeded recording that is as inconsistent as the format allows. */
#ifndef TESTS_RANDOM_RECORDING_H
#define TESTS_RANDOM_RECORDING_H

#include "kuitrace/recording.h"

static constexpr uint32_t RANDOM_SPAN_COUNT = 300;

/* Finishes and frees `writer`, which writes the temporary file "in", and opens that file. */
kt_recording *finish_and_open_recording(kt_writer *writer);

/* Writes and opens the temporary file "in": spans, frames and points at a few distinct times, with
 * random parents, ends and presents. Stores the spans in `spans`; each one's node is its index. */
kt_recording *open_random_recording(uint64_t seed, kt_record spans[static RANDOM_SPAN_COUNT]);

#endif

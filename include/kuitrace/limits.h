/* The limits of libkuitrace. An input that exceeds one fails with KT_ERR_LIMIT and a message that
 * names it. */
#ifndef KUITRACE_LIMITS_H
#define KUITRACE_LIMITS_H

/* Uncompressed bytes of one input. A day at 120 Hz is about 6 GB. */
#define KT_MAX_INPUT_BYTES (32ULL << 30)
/* The compression ratio of a gzip input, which is checked only above the given uncompressed size.
 */
#define KT_MAX_GZIP_RATIO 200U
#define KT_MAX_UNCHECKED_GZIP_BYTES (1U << 28)
/* Bytes in one record. */
#define KT_MAX_RECORD_BYTES (1U << 24)
/* The highest name id, and the total bytes of all distinct names. */
#define KT_MAX_NAMES (1U << 24)
#define KT_MAX_NAME_BYTES (1U << 30)
/* Declared tracks. */
#define KT_MAX_TRACKS 100000U
/* Frames in one recording (77 hours at 120 Hz), and its input records. */
#define KT_MAX_FRAMES (1U << 25)
#define KT_MAX_INPUTS (1U << 26)
/* Causes of one frame. */
#define KT_MAX_CAUSES 4096U
/* Records held in memory because they are out of order or inside one long span. */
#define KT_MAX_HELD_RECORDS (1U << 25)
/* Spans that share an id and overlap in time. */
#define KT_MAX_SHARED_IDS 64U
/* Rows of an export or a timeline: tracks, and the extra rows that overlapping spans need. */
#define KT_MAX_ROWS 200000U
/* Bytes of the labels that an export or a timeline composes from multiple names, such as the causes
 * of a frame: this many, plus this multiple of the bytes of all names. */
#define KT_MAX_LABEL_BASE_BYTES (1U << 24)
#define KT_MAX_LABEL_RATIO 16U
/* Levels of a call tree, and its distinct stacks. Profilers stop at a few thousand levels. */
#define KT_MAX_TREE_DEPTH 10000U
#define KT_MAX_TREE_STACKS (1U << 24)
/* Bytes in one line of folded stacks, and the range of a nonzero weight. */
#define KT_MAX_FOLDED_LINE_BYTES (1U << 24)
#define KT_MAX_FOLDED_WEIGHT 1e30
#define KT_MIN_FOLDED_WEIGHT 1e-30
/* Nesting depth of a JSON input, and bytes in one of its strings. */
#define KT_MAX_JSON_DEPTH 32768U
#define KT_MAX_JSON_STRING_BYTES (1U << 23)
/* Bytes in one packet of a Perfetto trace. */
#define KT_MAX_PACKET_BYTES (1U << 26)
/* Spans of an imported trace that are open at once, and its threads and async tracks. */
#define KT_MAX_OPEN_SPANS (1U << 22)
#define KT_MAX_SOURCE_TRACKS (1U << 22)
/* Runs on one side of a diff. */
#define KT_MAX_RUNS 200U
/* Distinct names times runs in one diff, check or trend. */
#define KT_MAX_MATRIX_CELLS (1U << 27)
/* Bytes of the names and origins of all rows of a diff, compare, check or trend. */
#define KT_MAX_ROW_NAME_BYTES (1U << 27)
/* Bytes of a limits file. */
#define KT_MAX_LIMITS_FILE_BYTES (1U << 24)
/* Scenarios of one run. */
#define KT_MAX_SCENARIOS 10000U
/* Builds of a trend. */
#define KT_MAX_BUILDS 100000U
/* Threads in a pool. */
#define KT_MAX_THREADS 256U
/* Spans in a generated recording, spans in one of its frames, and its refresh rate. */
#define KT_MAX_SYNTH_SPANS 500000000ULL
#define KT_MAX_SYNTH_FRAME_SPANS 100000U
#define KT_MAX_SYNTH_HZ 10000U

#endif

/* The records of a .kuitrace file, with a streaming reader and writer.
 *
 * Times and durations are microseconds on the recording's clock. A uint32_t name is an id
 * that a KT_NAME record defines; 0 and undefined ids are the empty string.
 */
#ifndef KUITRACE_RECORD_H
#define KUITRACE_RECORD_H

#include "kuitrace/base.h"

/* The values are the tags in the file. */
typedef enum kt_kind {
    KT_SESSION = 1,
    KT_NAME,
    KT_TRACK,
    KT_FRAME_BEGIN,
    KT_HOLDER,
    KT_FRAME_END,
    KT_PRESENT,
    KT_SPAN,
    KT_INPUT,
    KT_EVENT,
    KT_WAKE,
    KT_REQUEST,
    KT_LOOP,
    KT_COUNTER,
    KT_GAUGE,
    KT_MARK,
    KT_NOTE,
    KT_PLACEMENT
} kt_kind;

enum { KT_TRACK_MAIN, KT_TRACK_LOOP };

/* An extension's origin is KT_ORIGIN_EXTENSION plus the name id of its namespace. */
enum { KT_ORIGIN_KUI, KT_ORIGIN_HOST, KT_ORIGIN_EXTENSION };

typedef enum kt_change { KT_CHANGE_UNKNOWN, KT_CHANGED, KT_UNCHANGED } kt_change;
typedef enum kt_loop_kind { KT_LOOP_SLEEP, KT_LOOP_WOKE, KT_LOOP_OS } kt_loop_kind;

typedef struct kt_session {
    kt_text kui, app, platform;
    float refresh_hz, budget_ms, scale;
    uint64_t wall_ms; /* Unix time at time 0. */
} kt_session;

typedef struct kt_span_record {
    uint32_t track, id, parent, name, origin;
    bool cut; /* Left open at its frame's end. */
    uint64_t duration_us;
    uint64_t cpu_us; /* Or KT_ABSENT. */
    uint64_t node;
} kt_span_record;

/* clang-format off */
typedef struct kt_record {
    kt_kind kind;
    uint64_t time_us; /* A span's start. Sessions, names, tracks and holders have no time. */
    uint64_t offset;  /* The file offset of the record. Set by the reader only. */
    union {
        kt_session session;
        struct { uint32_t id; kt_text text; } name;
        struct { uint32_t id, name; } track;
        struct { uint64_t frame; const uint32_t *causes; size_t cause_count; } begin;
        struct { uint64_t frame; uint32_t what, who; uint64_t node; } holder;
        struct { uint64_t frame; kt_change change; uint32_t nodes; } end;
        struct { uint64_t frame, render_us, wait_us; } present;
        kt_span_record span;
        struct { uint32_t kind, count; uint64_t os_us /* or KT_ABSENT */, length_us; } input;
        struct { uint32_t kind; uint64_t node; } event;
        struct { uint32_t name; } wake;
        struct { uint32_t why, at; } request;
        /* A sleep has `until_us` (or KT_ABSENT); the other kinds have `name`. */
        struct { kt_loop_kind kind; uint32_t name; uint64_t until_us; } loop;
        struct { uint64_t frame; uint32_t name; int64_t value; } counter;
        struct { uint32_t name; double value; } gauge;
        struct { uint32_t track, name; } mark;
        struct { kt_text text; } note;
        struct { uint64_t node; uint32_t component, answer, why; } placement;
    };
} kt_record;
/* clang-format on */

/* The data that a reader skipped. Records of unknown kinds are not damage. */
typedef struct kt_damage {
    uint64_t malformed;        /* The number of records too short for their fields. */
    uint64_t malformed_offset; /* Of the first. */
    bool cut_off;              /* The input ends inside a record, or inside its gzip stream. */
    uint64_t pending_bytes;    /* Of the partial last record. */
    uint64_t pending_offset;
} kt_damage;

/* ---- Reading: one pass in file order, with only the names in memory. ---- */

typedef struct kt_reader kt_reader;

typedef enum kt_read {
    KT_READ_RECORD,
    KT_READ_END,     /* No complete record is left. A fed or watching reader may get more. */
    KT_READ_RESTART, /* The watched file was truncated or replaced: discard what was read. */
    KT_READ_ERROR
} kt_read;

/* Opens the .kuitrace file `path`, or standard input for "-". gzip is detected by content.
 * Returns NULL and sets `error` on failure. */
KT_API kt_reader *kt_reader_open(const char *path, kt_error *error);

/* Creates a reader of the bytes passed to kt_reader_feed, which copies `size` `bytes`. The input
 * may be split at any byte. Both fail only if memory is exhausted. */
KT_API kt_reader *kt_reader_new(kt_error *error);
KT_API bool kt_reader_feed(kt_reader *reader, const void *bytes, size_t size, kt_error *error);

/* Creates a reader of the uncompressed file `path`, which may still be growing or not exist yet.
 * The reader never blocks: after KT_READ_END, sleep and call kt_reader_next again. */
KT_API kt_reader *kt_reader_watch(const char *path, kt_error *error);

/* Reads the next record into `record`, whose text and causes are valid until the next call on
 * `reader`. Sets `error` if the result is KT_READ_ERROR. */
KT_API kt_read kt_reader_next(kt_reader *reader, kt_record *record, kt_error *error);

/* Returns the text of the name `id` as defined so far, valid until the next kt_reader_next. */
KT_API kt_text kt_reader_name(const kt_reader *reader, uint32_t id);

/* Returns the damage found so far. It is final only after KT_READ_END. */
KT_API kt_damage kt_reader_damage(const kt_reader *reader);

/* `reader` may be NULL. */
KT_API void kt_reader_free(kt_reader *reader);

/* ---- Writing. ---- */

typedef struct kt_writer kt_writer;

/* Creates a writer to `path`, or standard output for "-"; gzipped if the path ends in ".gz". A
 * regular file appears only when kt_writer_finish succeeds. Returns NULL and sets `error` on
 * failure. */
KT_API kt_writer *kt_writer_open(const char *path, kt_error *error);

/* Writes `record`. kt_writer_finish reports the first failure, including an invalid record. */
KT_API void kt_writer_put(kt_writer *writer, const kt_record *record);

/* Returns the name id of `text`, and writes its KT_NAME record on first use. Ids are assigned from
 * 1, so do not also pass KT_NAME records to kt_writer_put. */
KT_API uint32_t kt_writer_name(kt_writer *writer, kt_text text);

/* Flushes and commits the file. Returns false and sets `error` if any write has failed. */
KT_API bool kt_writer_finish(kt_writer *writer, kt_error *error);

/* Frees `writer`, which may be NULL, and discards the file unless it was finished. */
KT_API void kt_writer_free(kt_writer *writer);

#endif

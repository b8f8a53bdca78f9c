/* The types that all of libkuitrace shares: errors, text, progress and thread pools.
 *
 * The library never prints or exits and has no global state. A handle may be used by one thread
 * at a time. A function that can fail returns false or NULL and sets its `error` parameter,
 * which may be NULL. A NULL pointer that a function requires is a KT_ERR_ARGUMENT.
 */
#ifndef KUITRACE_BASE_H
#define KUITRACE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KT_VERSION "0.2.0"

#ifdef __cplusplus
#define KT_API extern "C" __attribute__((visibility("default")))
#else
#define KT_API __attribute__((visibility("default")))
#endif

/* A time, duration or count that was not measured. */
#define KT_ABSENT UINT64_MAX

typedef enum kt_status {
    KT_OK,
    KT_ERR_IO,        /* A read or a write failed. */
    KT_ERR_FORMAT,    /* The input is malformed or has an unsupported format. */
    KT_ERR_LIMIT,     /* The input exceeds a limit in limits.h. */
    KT_ERR_MEMORY,    /* An allocation failed. */
    KT_ERR_ARGUMENT,  /* An argument is invalid. */
    KT_ERR_NOT_FOUND, /* The recording has no such frame, span or track. */
    KT_ERR_CLOSED     /* The reader of an output pipe closed it. */
} kt_status;

typedef struct kt_error {
    kt_status status;
    uint64_t offset;    /* The byte offset in the uncompressed input, or KT_ABSENT. */
    char message[1024]; /* Starts with the path if a file is the cause. */
} kt_error;

/* `size` bytes of UTF-8, which may include NUL bytes. */
typedef struct kt_text {
    const char *data;
    size_t size;
} kt_text;

/* `step` is called during long operations, possibly from multiple threads at once, with `done` of
 * `total` units of `stage` complete. `total` is 0 while it is unknown. */
typedef struct kt_progress {
    void (*step)(void *context, const char *stage, uint64_t done, uint64_t total);
    void *context;
} kt_progress;

/* Worker threads that several handles can share, also from different threads at once. In a child of
 * fork(), an inherited pool runs everything on the calling thread. */
typedef struct kt_thread_pool kt_thread_pool;

/* Creates a pool that runs work on at most `thread_count` threads, including the calling thread: 1
 * starts no thread, and 0 selects the number of CPUs available to the process. Threads start on
 * first use. Returns NULL if `thread_count` exceeds KT_MAX_THREADS or memory is exhausted. */
KT_API kt_thread_pool *kt_thread_pool_create(size_t thread_count, kt_error *error);

/* Joins the threads and frees `pool`, which may be NULL. Free all handles that use it first. */
KT_API void kt_thread_pool_free(kt_thread_pool *pool);

/* Returns the version of the linked library, for comparison with KT_VERSION. */
KT_API const char *kt_version(void);

/* Returns a view of the NUL-terminated `string`; an empty one if `string` is NULL. */
KT_API kt_text kt_text_of(const char *string);

#endif

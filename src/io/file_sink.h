/* The destination of a kt_output's buffers: a file, optionally gzipped.
 *
 * With a thread pool, one buffer is written, or several are compressed, while the caller fills the
 * next. The file's bytes do not depend on the number of threads.
 */
#ifndef KT_IO_FILE_SINK_H
#define KT_IO_FILE_SINK_H

#include "base/config.h"
#include "kuitrace/base.h"

static constexpr size_t KT_FILE_SINK_BUFFER_SIZE = 8 * KT_BLOCK_BYTES;

typedef struct kt_file_sink kt_file_sink;

/* Opens `path` as kt_atomic_file_open does. Returns null and sets `error` on failure. */
[[nodiscard]] kt_file_sink *kt_file_sink_open(const char *path, bool is_gzip, kt_error *error);

/* Opens an unlinked temporary file, which can be read through kt_file_sink_get_fd. Returns null and
 * sets `error` on failure. */
[[nodiscard]] kt_file_sink *kt_file_sink_open_temp(kt_error *error);

/* Makes `sink` use `pool`, which must outlive it. Call it before the first write. */
void kt_file_sink_set_thread_pool(kt_file_sink *sink, kt_thread_pool *pool);

/* Allocates disk space for a file of exactly `size` bytes, which makes writing it faster. Only a
 * hint: it has no effect on gzip output, on a pipe or a device, or where it is unsupported. */
void kt_file_sink_preallocate(kt_file_sink *sink, uint64_t size);

int kt_file_sink_get_fd(const kt_file_sink *sink);

/* Returns the file to remove if the process is killed, or "" if there is none. */
const char *kt_file_sink_get_temp_path(const kt_file_sink *sink);

/* Returns the buffer to fill next, of KT_FILE_SINK_BUFFER_SIZE bytes. Each write changes it. */
char *kt_file_sink_get_buffer(kt_file_sink *sink);

/* Submits the first `size` bytes of the buffer. If `is_flush`, also waits until all submitted bytes
 * are written. Returns false and sets `error` if this or an earlier write failed; the sink can then
 * only be freed. */
[[nodiscard]] bool kt_file_sink_write(kt_file_sink *sink, size_t size, bool is_flush,
                                      kt_error *error);

/* Commits the file. The last write must have been a flush. Returns false and sets `error` on
 * failure. */
[[nodiscard]] bool kt_file_sink_finish(kt_file_sink *sink, kt_error *error);

/* Frees `sink`, which may be null, and discards the file unless it was finished. */
void kt_file_sink_free(kt_file_sink *sink);

#endif

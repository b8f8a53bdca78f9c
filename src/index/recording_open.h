/* Creating and extending a recording. The public functions are in kuitrace/recording.h. */
#ifndef KT_INDEX_RECORDING_OPEN_H
#define KT_INDEX_RECORDING_OPEN_H

#include "import/detect.h"
#include "index/recording.h"
#include "io/input_file.h"

/* Creates a recording from `input`, importing it if necessary, and closes `input`, even on failure.
 * `options` may be null; its `format` is ignored. Returns null and sets `error` on failure: to
 * KT_ERR_FORMAT if `input` is a profile, and KT_ERR_NOT_FOUND if the track patterns match nothing.
 */
[[nodiscard]] kt_recording *kt_recording_open_input(kt_input *input, const kt_open_options *options,
                                                    kt_error *error);

/* Like kt_recording_open_input, for a .kuitrace `file` that may still grow. */
[[nodiscard]] kt_recording *kt_recording_open_growing_file(kt_input_file *file,
                                                           const kt_open_options *options,
                                                           kt_error *error);

/* Indexes the bytes that were appended to the recording's file, which now has `file_size` bytes, in
 * time proportional to their number. Returns false and sets `error` on failure; the recording can
 * then only be freed. */
[[nodiscard]] bool kt_recording_extend_to(kt_recording *recording, uint64_t file_size,
                                          kt_error *error);

#endif

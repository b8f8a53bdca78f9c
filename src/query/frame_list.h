/* A sorted list of frames, stored compactly. Frames are read in file order and written in sort
 * order, so all of them have to be held; a kt_frame_detail would take four times the memory. */
#ifndef KT_QUERY_FRAME_LIST_H
#define KT_QUERY_FRAME_LIST_H

#include "index/recording.h"
#include "query/frame_detail.h"

/* All zero is empty. */
typedef struct kt_frame_list {
    const kt_recording *recording;
    const uint8_t **records; /* By position in the list. */
    size_t count;
    kt_arena *arenas; /* One per job; they own the records and the frames' arrays. */
    size_t arena_count;
} kt_frame_list;

/* Reads `count` distinct frames into `list`, in the order of `frame_indexes`, on the recording's
 * thread pool. Returns false, with `error` set and `list` empty, on failure. */
[[nodiscard]] bool kt_frame_list_read(kt_frame_list *list, const kt_recording *recording,
                                      const uint32_t *frame_indexes, size_t count, kt_error *error);

/* Returns the frame at `position`, which must be less than `list->count`. Thread-safe. */
kt_frame_detail kt_frame_list_get(const kt_frame_list *list, size_t position);

/* Leaves `list` empty, and invalidates the arrays of the frames that it returned. */
void kt_frame_list_free(kt_frame_list *list);

#endif

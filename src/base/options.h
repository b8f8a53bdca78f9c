/* Public option structs, which begin with `size_t struct_size` so that later versions can append
 * members. */
#ifndef KT_BASE_OPTIONS_H
#define KT_BASE_OPTIONS_H

#include "kuitrace/base.h"

/* Copies the caller's `options` to `destination`, which has this version's `destination_size`.
 * Members that the caller's version lacks become zero; all do if `options` is null. Returns false
 * and sets `error` to KT_ERR_ARGUMENT if `struct_size` is invalid, or if a member that this version
 * lacks is not zero. */
[[nodiscard]] bool kt_copy_options(void *destination, size_t destination_size, const void *options,
                                   kt_error *error);

#endif

/* The error of `dump --follow` and `stats --follow` for an input of another format. */
#ifndef CLI_COMMANDS_FOLLOW_ERROR_H
#define CLI_COMMANDS_FOLLOW_ERROR_H

#include "base/error.h"

/* Appends the requirement of --follow to `error` if that is a format error. Returns false. */
static inline bool cli_fail_following(kt_error *error) {
    if (error->status != KT_ERR_FORMAT)
        return false;
    kt_error cause = *error;
    return kt_fail(error, KT_ERR_FORMAT, "%s; --follow reads only an uncompressed .kuitrace file",
                   cause.message);
}

#endif

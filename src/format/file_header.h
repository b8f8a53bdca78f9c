/* The header of a .kuitrace file: an 8-byte magic number and a 16-bit version. */
#ifndef KT_FORMAT_FILE_HEADER_H
#define KT_FORMAT_FILE_HEADER_H

#include "kuitrace/base.h"

#define KT_FILE_HEADER "KUITRACE\x01\x00"
static constexpr size_t KT_FILE_MAGIC_SIZE = 8;
static constexpr size_t KT_FILE_HEADER_SIZE = 10;

/* Checks that `prefix` starts with a version 1 header. If `is_partial`, more input may follow, and
 * a proper prefix of a header is accepted too. On failure, sets `error` to KT_ERR_FORMAT with a
 * message that names `path`. */
[[nodiscard]] bool kt_check_file_header(kt_text prefix, bool is_partial, const char *path,
                                        kt_error *error);

#endif

#include "format/file_header.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text.h"

bool kt_check_file_header(kt_text prefix, bool is_partial, const char *path, kt_error *error) {
    bool is_complete = prefix.size >= KT_FILE_HEADER_SIZE;
    kt_text magic = {KT_FILE_HEADER, kt_min(prefix.size, KT_FILE_MAGIC_SIZE)};
    if (!kt_text_starts_with(prefix, magic) || (!is_complete && !is_partial))
        return kt_fail(error, KT_ERR_FORMAT, "%s: not a kui recording (no KUITRACE header)", path);
    if (!is_complete)
        return true;
    uint16_t version;
    memcpy(&version, prefix.data + KT_FILE_MAGIC_SIZE, sizeof version);
    if (version != 1)
        return kt_fail(error, KT_ERR_FORMAT, "%s: a version %u recording; this reads 1", path,
                       (unsigned)version);
    return true;
}

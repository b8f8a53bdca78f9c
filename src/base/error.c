#include "base/error.h"

#include "base/c_locale.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

void kt_error_set(kt_error *error, kt_status status, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    kt_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    error->offset = KT_ABSENT;
}

void kt_error_set_offset(kt_error *error, uint64_t offset) {
    if (error)
        error->offset = offset;
}

void kt_error_set_system(kt_error *error, const char *path, int error_number) {
    /* The GNU strerror_r returns the description; the POSIX one stores it and returns an int. */
    char buffer[128] = "unknown error";
    auto result = strerror_r(error_number, buffer, sizeof buffer);
    const char *description = _Generic(result, char *: result, default: buffer);
    kt_error_set(error, error_number == EPIPE ? KT_ERR_CLOSED : KT_ERR_IO, "%s: %s", path,
                 description);
}

void kt_error_set_limit(kt_error *error, const char *path, uint64_t offset, uint64_t limit,
                        const char *unit) {
    char location[48] = "";
    if (offset != KT_ABSENT)
        kt_snprintf(location, sizeof location, " (at byte %" PRIu64 ")", offset);
    kt_error_set(error, KT_ERR_LIMIT, "%s: past the limit of %" PRIu64 " %s%s", path, limit, unit,
                 location);
    kt_error_set_offset(error, offset);
}

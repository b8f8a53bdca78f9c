/* Setting a kt_error. Every kt_fail function returns false, for `return kt_fail(...)`.
 *
 * `error` may be null in all of them, because callers of the public API may omit it.
 */
#ifndef KT_BASE_ERROR_H
#define KT_BASE_ERROR_H

#include "base/compiler.h"
#include "kuitrace/base.h"

/* Sets `error` to `status` and a printf-formatted message, with no offset. */
KT_PRINTF(3, 4) void kt_error_set(kt_error *error, kt_status status, const char *format, ...);

/* Sets the input offset of `error`, after kt_error_set. */
void kt_error_set_offset(kt_error *error, uint64_t offset);

/* Sets `error` to "<path>: <description of the errno value `error_number`>". The status is
 * KT_ERR_CLOSED for EPIPE and KT_ERR_IO otherwise. */
void kt_error_set_system(kt_error *error, const char *path, int error_number);

/* Sets `error` to KT_ERR_LIMIT and "<path>: past the limit of <limit> <unit> (at byte <offset>)".
 * The parenthesis is omitted if `offset` is KT_ABSENT. */
void kt_error_set_limit(kt_error *error, const char *path, uint64_t offset, uint64_t limit,
                        const char *unit);

/* The wrappers below are inline so that the compiler and the static analyzer see the constant
 * result. This one lets kt_fail be used as a statement without an unused-value warning. */
static inline bool kt_return_false(void) {
    return false;
}

/* Calls kt_error_set with the same arguments. */
#define kt_fail(...) (kt_error_set(__VA_ARGS__), kt_return_false())

static inline bool kt_fail_memory(kt_error *error) {
    return kt_fail(error, KT_ERR_MEMORY, "out of memory");
}

static inline bool kt_fail_system(kt_error *error, const char *path, int error_number) {
    kt_error_set_system(error, path, error_number);
    return false;
}

static inline bool kt_fail_limit(kt_error *error, const char *path, uint64_t offset, uint64_t limit,
                                 const char *unit) {
    kt_error_set_limit(error, path, offset, limit, unit);
    return false;
}

/* Copies `cause` to `error`. */
static inline bool kt_fail_with(kt_error *error, const kt_error *cause) {
    if (error)
        *error = *cause;
    return false;
}

/* Returns true if `pointer` is not null. Otherwise sets `error` to KT_ERR_ARGUMENT with a message
 * that names `parameter_name`. For the arguments of public functions. */
[[nodiscard]] static inline bool kt_check_not_null(const void *pointer, const char *parameter_name,
                                                   kt_error *error) {
    if (!pointer)
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid argument: %s is null", parameter_name);
    return true;
}

#endif

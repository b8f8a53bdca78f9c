#include "base/options.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <string.h>

/* A larger struct_size is assumed to be uninitialized. */
static constexpr size_t MAX_STRUCT_SIZE = 4096;

bool kt_copy_options(void *destination, size_t destination_size, const void *options,
                     kt_error *error) {
    memset(destination, 0, destination_size);
    if (options) {
        size_t struct_size;
        memcpy(&struct_size, options, sizeof struct_size);
        if (struct_size < sizeof struct_size || struct_size > MAX_STRUCT_SIZE)
            return kt_fail(error, KT_ERR_ARGUMENT,
                           "invalid options.struct_size %zu: expected the size of the struct, %zu",
                           struct_size, destination_size);
        for (size_t offset = destination_size; offset < struct_size; offset++)
            if (((const char *)options)[offset])
                return kt_fail(error, KT_ERR_ARGUMENT,
                               "the option at byte %zu is not supported by libkuitrace " KT_VERSION,
                               offset);
        memcpy(destination, options, kt_min(struct_size, destination_size));
    }
    memcpy(destination, &destination_size, sizeof destination_size);
    return true;
}

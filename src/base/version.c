#include "kuitrace/base.h"

const char *kt_version(void) {
    return KT_VERSION;
}

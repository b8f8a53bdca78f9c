#include "import/profile/formats.h"
#include "support/profile_checks.h"
#include "support/run_operations.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    check_profile_invariants(&kt_cpuprofile_importer, (kt_text){(const char *)bytes, size});
    return 0;
}

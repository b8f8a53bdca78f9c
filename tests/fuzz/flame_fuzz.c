#include "calltree/call_tree.h"
#include "calltree/transform.h"
#include "import/profile/formats.h"
#include "support/memory_input.h"
#include "support/operations.h"
#include "support/operations_report.h"
#include "support/run_operations.h"

/* Every call tree that the folded importer accepts must be writable in every format. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    kt_error error;
    kt_tree tree;
    kt_text content = {(const char *)bytes, size};
    if (import_from_memory(&tree, &kt_folded_importer, content, nullptr, &error) &&
        kt_tree_finalize(&tree, &(kt_tree_transform){.should_reverse = size % 5 == 0}, &error))
        assert_or_abort(run_tree_writers(&tree, size, &error), error.message);
    kt_tree_free(&tree);
    return 0;
}

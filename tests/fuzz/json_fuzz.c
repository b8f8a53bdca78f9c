/* Checks that the tokenizer gives the same result from a file, through its sliding window, as from
 * memory, and that it agrees with cJSON on every document that both accept. */
#include "io/input_file.h"
#include "io/input_stream.h"
#include "io/json_tokenizer.h"
#include "support/operations.h"
#include "support/run_operations.h"
#include "support/trace_operations.h"

static bool skip_document(kt_json_tokenizer *json) {
    return kt_json_skip_value(json) && kt_json_expect_end(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    kt_input_file file;
    kt_error error;
    int fd = kt_open_input_fd(write_fuzz_input(bytes, size), &error);
    assert_or_abort(kt_input_file_open_fd(&file, "input", fd, &error), "cannot open the input");
    kt_json_tokenizer from_file, from_memory;
    kt_json_tokenizer_init(&from_file, &file);
    kt_json_tokenizer_init_text(&from_memory, (kt_text){(const char *)bytes, size});
    kt_json_position start = kt_json_get_position(&from_file);
    bool is_valid = skip_document(&from_file);
    assert_or_abort(is_valid == skip_document(&from_memory), "the window changed the result");
    assert_or_abort(from_file.error.offset == from_memory.error.offset &&
                        from_file.is_truncated == from_memory.is_truncated,
                    "the window changed the error");

    cJSON *expected = is_valid ? cJSON_ParseWithLength((const char *)bytes, size) : nullptr;
    /* cJSON reads only the first 63 characters of a number, which matters if it is the root. */
    if (expected && !cJSON_IsNumber(expected)) {
        kt_json_seek(&from_file, start);
        assert_or_abort(json_value_equals(&from_file, expected), "the value differs from cJSON's");
    }
    cJSON_Delete(expected);
    kt_json_tokenizer_free(&from_file);
    kt_json_tokenizer_free(&from_memory);
    kt_input_file_close(&file);
    return 0;
}

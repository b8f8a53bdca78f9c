#include "support/run_operations.h"

#include "index/recording.h"
#include "support/operations.h"

#include <stdlib.h>
#include <sys/types.h>
#include <unistd.h>

static bool read_all_records(const char *path, kt_error *error) {
    kt_reader *reader = kt_reader_open(path, error);
    kt_read status = reader ? KT_READ_RECORD : KT_READ_ERROR;
    for (kt_record record; status == KT_READ_RECORD;)
        status = kt_reader_next(reader, &record, error);
    kt_reader_free(reader);
    return status == KT_READ_END;
}

static bool run_query_operation(const kt_recording *recording, size_t index, kt_output *output,
                                kt_error *error) {
    const kt_scope scopes[] = {
        {}, get_partial_scope(recording, false), get_partial_scope(recording, true)};
    const char *path = recording->file.path;
    if (index < KT_ARRAY_LENGTH(scopes))
        return run_all_queries(recording, &scopes[index], output, error);
    if (index > KT_ARRAY_LENGTH(scopes)) {
        bool is_strict = kt_recording_get_frame_count(recording) && !recording->damage.cut_off;
        return run_self_diff(path, is_strict, output, error);
    }
    if (!read_all_records(path, error) || !run_incremental_stats(path, error))
        return false;
    return run_compare(recording, &scopes[1], output, error);
}

bool run_operations(const char *path, size_t first_index, size_t end_index, kt_error *error) {
    kt_recording *recording = kt_recording_open(path, nullptr, error);
    if (!recording)
        return false;
    kt_output output;
    kt_output_init(&output);
    bool has_succeeded = true;
    for (size_t index = first_index; has_succeeded && index < end_index; index++)
        has_succeeded = index < QUERY_OPERATION_COUNT
                            ? run_query_operation(recording, index, &output, error)
                            : run_export(recording, index - QUERY_OPERATION_COUNT, &output, error);
    kt_output_free(&output);
    kt_recording_free(recording);
    return has_succeeded;
}

static char file_path[64] = "/tmp/kui-trace-fuzz-XXXXXX";

static void remove_file(void) {
    unlink(file_path);
}

const char *write_fuzz_input(const uint8_t *bytes, size_t size) {
    static int fd = -1;
    if (fd < 0)
        assert_or_abort((fd = mkstemp(file_path)) >= 0 && !atexit(remove_file),
                        "cannot create the temporary file");
    assert_or_abort(pwrite(fd, bytes, size, 0) == (ssize_t)size && !ftruncate(fd, (off_t)size),
                    "cannot write the temporary file");
    return file_path;
}

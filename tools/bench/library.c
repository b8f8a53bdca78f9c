/* Runs one operation through the public API alone, for bench.py to time.
 *
 *     library read|feed|rewrite|summary|spans|FORMAT IN OUT
 */
#include <kuitrace/kuitrace.h>

#include <stdio.h>
#include <string.h>

/* Reads all available records, and copies them to `writer` unless it is null. */
static bool drain_reader(kt_reader *reader, kt_writer *writer, kt_error *error) {
    kt_read status;
    for (kt_record record; (status = kt_reader_next(reader, &record, error)) == KT_READ_RECORD;)
        if (writer)
            kt_writer_put(writer, &record);
    return status == KT_READ_END;
}

static bool read_records(const char *input_path, kt_writer *writer, kt_error *error) {
    kt_reader *reader = kt_reader_open(input_path, error);
    bool has_succeeded = reader && drain_reader(reader, writer, error);
    kt_reader_free(reader);
    return has_succeeded;
}

static bool rewrite_records(const char *input_path, const char *output_path, kt_error *error) {
    kt_writer *writer = kt_writer_open(output_path, error);
    if (!writer)
        return false;
    bool has_succeeded = read_records(input_path, writer, error) && kt_writer_finish(writer, error);
    kt_writer_free(writer);
    return has_succeeded;
}

static bool feed_reader(FILE *file, kt_reader *reader, kt_error *error) {
    char chunk[8192];
    while (!feof(file)) {
        size_t size = fread(chunk, 1, sizeof chunk, file);
        if (ferror(file) || !kt_reader_feed(reader, chunk, size, error))
            return false;
        if (!drain_reader(reader, nullptr, error))
            return false;
    }
    return true;
}

static bool feed_records(const char *input_path, kt_error *error) {
    FILE *file = fopen(input_path, "rb");
    if (!file)
        return false;
    kt_reader *reader = kt_reader_new(error);
    bool has_succeeded = reader && feed_reader(file, reader, error);
    kt_reader_free(reader);
    fclose(file);
    return has_succeeded;
}

static bool run_on_recording(const kt_recording *recording, const char *operation,
                             const char *output_path, kt_error *error) {
    kt_export_request request = {};
    if (kt_format_named(operation, &request.format))
        return kt_export(recording, &request, output_path, &(kt_export_result){}, error);
    kt_query query = kt_query_of(strcmp(operation, "spans") ? KT_ASK_SUMMARY : KT_ASK_SPANS);
    kt_result *result = kt_ask(recording, &query, error);
    bool has_succeeded = result != nullptr;
    kt_result_free(result);
    return has_succeeded;
}

static bool run_operation(const char *operation, const char *input_path, const char *output_path,
                          kt_error *error) {
    if (!strcmp(operation, "read"))
        return read_records(input_path, nullptr, error);
    if (!strcmp(operation, "rewrite"))
        return rewrite_records(input_path, output_path, error);
    if (!strcmp(operation, "feed"))
        return feed_records(input_path, error);
    kt_recording *recording = kt_recording_open(input_path, nullptr, error);
    bool has_succeeded = recording && run_on_recording(recording, operation, output_path, error);
    kt_recording_free(recording);
    return has_succeeded;
}

int main(int argc, char **argv) {
    kt_error error = {.message = "usage: library OPERATION IN OUT, where IN is readable"};
    if (argc == 4 && run_operation(argv[1], argv[2], argv[3], &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}

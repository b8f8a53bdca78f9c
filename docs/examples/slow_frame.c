/* Writes a recording of three frames, then asks which was slowest and why. Valid as C and C++.
 *
 *     cc slow_frame.c $(pkg-config --cflags --libs kuitrace) -o slow_frame
 *     ./slow_frame demo.kuitrace
 */
#include <kuitrace/kuitrace.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static kt_record create_record(kt_kind kind, uint64_t time_us) {
    kt_record record;
    memset(&record, 0, sizeof record);
    record.kind = kind;
    record.time_us = time_us;
    return record;
}

static void write_frame(kt_writer *writer, uint32_t number, uint64_t layout_us) {
    uint64_t begin_us = (uint64_t)number * 20000;
    kt_record record = create_record(KT_FRAME_BEGIN, begin_us);
    record.begin.frame = number;
    kt_writer_put(writer, &record);

    record = create_record(KT_SPAN, begin_us);
    record.span.id = number;
    record.span.name = kt_writer_name(writer, kt_text_of("layout"));
    record.span.duration_us = layout_us;
    record.span.cpu_us = KT_ABSENT;
    kt_writer_put(writer, &record);

    record = create_record(KT_FRAME_END, begin_us + layout_us);
    record.end.frame = number;
    kt_writer_put(writer, &record);

    record = create_record(KT_PRESENT, begin_us + layout_us);
    record.present.frame = number;
    kt_writer_put(writer, &record);
}

static bool write_recording(const char *path, kt_error *error) {
    kt_writer *writer = kt_writer_open(path, error);
    if (!writer)
        return false;
    kt_record record = create_record(KT_SESSION, 0);
    record.session.app = kt_text_of("example");
    record.session.refresh_hz = 120;
    record.session.budget_ms = 1000.0F / 120;
    kt_writer_put(writer, &record);
    write_frame(writer, 1, 2000);
    write_frame(writer, 2, 12000);
    write_frame(writer, 3, 2500);
    bool has_succeeded = kt_writer_finish(writer, error);
    kt_writer_free(writer);
    return has_succeeded;
}

static bool print_slowest(const char *path, kt_error *error) {
    kt_recording *recording = kt_recording_open(path, NULL, error);
    kt_query query = kt_query_of(KT_ASK_FRAMES);
    query.limit = 1;
    kt_result *result = recording ? kt_ask(recording, &query, error) : NULL;
    bool has_succeeded = result != NULL;
    if (has_succeeded) {
        const kt_frame_row *frame = &result->frames[0];
        printf("frame %" PRIu64 " was %s: %" PRIu64 " us in %.*s\n", frame->frame,
               kt_verdict_name(frame->verdict.kind), frame->heaviest.self_us,
               (int)frame->heaviest.name.size, frame->heaviest.name.data);
    }
    kt_result_free(result);
    kt_recording_free(recording);
    return has_succeeded;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "demo.kuitrace";
    kt_error error;
    if (write_recording(path, &error) && print_slowest(path, &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}

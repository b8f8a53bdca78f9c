/* The limits that no test input of practical size reaches. The modules that enforce them are
 * compiled into this program with lower values. */
#include "kuitrace/limits.h"
#include "support/assertions.h"

#undef KT_MAX_FRAMES
#undef KT_MAX_INPUTS
#undef KT_MAX_HELD_RECORDS
#undef KT_MAX_NAME_BYTES
#define KT_MAX_FRAMES 10U
#define KT_MAX_INPUTS 20U
#define KT_MAX_HELD_RECORDS 30U
#define KT_MAX_NAME_BYTES 400U

#include "format/metadata.c"    // NOLINT(bugprone-suspicious-include)
#include "index/block_merger.c" // NOLINT(bugprone-suspicious-include)

/* Opens a recording of two frames and `count` records of `kind`. A counter refers to the first
 * frame, so it is out of order. A name has 100 bytes. */
static bool open_with_records(kt_kind kind, uint32_t count, kt_error *error) {
    const char *path = get_temp_path("in");
    kt_writer *writer = kt_writer_open(path, error);
    for (uint64_t frame = 0; frame < 2; frame++)
        kt_writer_put(writer, &(kt_record){.kind = KT_FRAME_BEGIN, .begin = {.frame = frame}});
    for (uint32_t i = 0; i < count; i++) {
        char name[100] = {(char)('a' + i)};
        kt_record record;
        memset(&record, 0, sizeof record);
        record.kind = kind;
        if (kind == KT_NAME)
            kt_writer_name(writer, (kt_text){name, sizeof name});
        else
            kt_writer_put(writer, &record);
    }
    require(kt_writer_finish(writer, error));
    kt_writer_free(writer);
    kt_recording *recording = kt_recording_open(path, nullptr, error);
    bool is_open = recording != nullptr;
    kt_recording_free(recording);
    return is_open;
}

TEST(test_index_accepts_limit_and_rejects_one_more) {
    static const struct {
        kt_kind kind;
        uint32_t max_count;
        const char *message;
    } cases[] = {{KT_FRAME_BEGIN, KT_MAX_FRAMES - 2, "past the limit of 10 frames (at byte"},
                 {KT_INPUT, KT_MAX_INPUTS, "past the limit of 20 inputs (at byte"},
                 {KT_COUNTER, KT_MAX_HELD_RECORDS, "past the limit of 30 records out of order"},
                 {KT_NAME, 4, "past the limit of 400 bytes of names"}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(cases); i++) {
        kt_error error;
        assert_true(open_with_records(cases[i].kind, cases[i].max_count, &error));
        assert_false(open_with_records(cases[i].kind, cases[i].max_count + 1, &error));
        assert_int_equal(error.status, KT_ERR_LIMIT);
        assert_non_null(strstr(error.message, cases[i].message));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_index_accepts_limit_and_rejects_one_more),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

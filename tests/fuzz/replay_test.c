/* Runs valid, inconsistent and fuzzer-generated recordings through every operation. */
#include "base/random.h"
#include "base/text.h"
#include "format/writer.h"
#include "support/assertions.h"
#include "support/run_operations.h"

#include <glob.h>
#include <stdlib.h>

static void replay_files(const char *pattern) {
    glob_t files;
    require(!glob(pattern, 0, nullptr, &files));
    for (size_t i = 0; i < files.gl_pathc; i++) {
        kt_error error;
        if (!run_operations(files.gl_pathv[i], 0, OPERATION_COUNT, &error))
            fail_msg("%s: %s", files.gl_pathv[i], error.message);
    }
    globfree(&files);
}

TEST(test_operations_accept_valid_recordings) {
    replay_files("testdata/good/*.kuitrace");
}

TEST(test_operations_accept_fuzzer_findings) {
    replay_files("testdata/fuzz/*");
}

/* Returns a value up to `max`, so that ids, frames and times collide; or, with probability
 * 1 / `edge_value_period`, a boundary value. */
static uint64_t generate_field(kt_random *random, uint64_t max, uint64_t edge_value_period) {
    static const uint64_t edges[] = {UINT32_MAX, 1ULL << 52, INT64_MAX, UINT64_MAX - 1, UINT64_MAX};
    uint64_t value = kt_random_next_in_range(random, 0, max);
    return kt_random_next_one_in(random, edge_value_period) ? edges[value % KT_ARRAY_LENGTH(edges)]
                                                            : value;
}

static void write_random_record(kt_writer *writer, kt_random *random, uint64_t edge_value_period,
                                uint64_t now_us) {
    static const uint32_t causes[] = {1, 7};
    uint32_t id[5];
    uint64_t us[3], frame = generate_field(random, 3, edge_value_period) + now_us / 200;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(id); i++)
        id[i] = (uint32_t)generate_field(random, 8, edge_value_period);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(us); i++)
        us[i] = generate_field(random, 4, edge_value_period) * (i < 2 && id[4] < 5 ? 50 : 1);
    const kt_record choices[] = {
        {KT_FRAME_BEGIN, .begin = {frame, causes, id[0] % 3}},
        {KT_FRAME_END, .end = {frame, (kt_change)(id[0] % 3), id[1]}},
        {KT_PRESENT, .present = {frame, us[0], us[1]}},
        {KT_HOLDER, .holder = {frame, id[0], id[1], us[0]}},
        {KT_COUNTER, .counter = {frame, id[0], (int64_t)us[0]}},
        {KT_SPAN, .span = {0, id[0], id[1], id[2], id[3], false, us[0], us[1], us[1]}},
        {KT_SPAN, .span = {0, id[0], 0, id[2], 0, true, us[0], KT_ABSENT, 0}},
        {KT_SPAN, .span = {id[4], id[0], id[1], id[2], id[3], false, us[0], us[1], 0}},
        {KT_TRACK, .track = {id[0], id[1]}},
        {KT_INPUT, .input = {id[0], id[1], us[0], us[1]}},
        {KT_LOOP, .loop = {(kt_loop_kind)(id[0] % 3), id[1], us[0]}},
        {KT_GAUGE, .gauge = {id[0], id[1] % 2 ? -1.7e308 : 1.7e308}},
        {KT_MARK, .mark = {id[0], id[1]}},
        {KT_NOTE, .note = {KT_TEXT("\x1b\xff")}},
        {KT_PLACEMENT, .placement = {us[0], id[0], id[1], id[2]}}};
    kt_record record = choices[kt_random_next_in_range(random, 0, KT_ARRAY_LENGTH(choices) - 1)];
    record.time_us = kt_add_saturating(now_us, us[2]);
    kt_writer_put(writer, &record);
}

/* Frames that overlap or run backwards, cycles of parents, and the largest values. */
TEST(test_operations_accept_inconsistent_recordings) {
    static const char *const names[] = {"handler", "build",    "emit", "fill k",
                                        "k/list",  "replayed", "key",  "\x1b\""};
    const char *seed_count = getenv("REPLAY_SEED_COUNT");
    for (uint64_t seed = 0; seed < (seed_count ? strtoull(seed_count, nullptr, 10) : 40); seed++) {
        kt_random random = {seed};
        kt_output bytes;
        kt_writer writer;
        kt_error error;
        kt_output_init(&bytes);
        kt_writer_init(&writer, &bytes);
        kt_writer_put(&writer, &(kt_record){KT_SESSION, .session.budget_ms = 0.05F});
        for (size_t i = 0; i < KT_ARRAY_LENGTH(names); i++)
            kt_writer_name(&writer, kt_text_of(names[i]));
        for (uint64_t i = 0; i < 10 + seed % 7 * 60; i++)
            write_random_record(&writer, &random, 10ULL << seed % 3 * 6,
                                seed % 5 ? i * 10 : (400 - i) * 10);
        kt_writer_destroy(&writer);
        if (!run_operations(write_temp_file("inconsistent", kt_output_get_text(&bytes)), 0,
                            OPERATION_COUNT, &error))
            fail_msg("seed %d: %s", (int)seed, error.message);
        kt_output_free(&bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_operations_accept_valid_recordings),
        cmocka_unit_test(test_operations_accept_inconsistent_recordings),
        cmocka_unit_test(test_operations_accept_fuzzer_findings)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

#include "base/text.h"
#include "io/json_writer.h"
#include "support/assertions.h"

#include <cjson/cJSON.h>
#include <math.h>

TEST(test_json_writer_closes_nested_containers_implicitly) {
    kt_output output;
    kt_output_init(&output);
    kt_json_writer writer;
    kt_json root = kt_json_begin_object(&writer, &output);
    kt_json rows = kt_json_add_array(root, "rows");
    kt_json_add_object(rows, nullptr);
    kt_json_add_i64(kt_json_add_array(kt_json_add_object(rows, nullptr), "a"), nullptr, -1);
    kt_output_write_string(kt_json_begin_value(root, "raw"), "[0]");
    kt_json_add_text_array(root, "texts", (const kt_text[]){KT_TEXT("x"), {}}, 2);
    kt_json_end(root);
    assert_text(kt_output_get_text(&output),
                "{\"rows\":[{},{\"a\":[-1]}],\"raw\":[0],\"texts\":[\"x\",null]}");
}

TEST(test_json_writer_formats_numbers) {
    kt_output output;
    kt_output_init(&output);
    kt_json_writer writer;
    kt_json root = kt_json_begin_array(&writer, &output);
    kt_json_add_u64(root, nullptr, UINT64_MAX);
    kt_json_add_double(root, nullptr, INFINITY);
    kt_json_add_ms(root, nullptr, 100'000);
    kt_json_add_ms(root, nullptr, KT_ABSENT);
    kt_json_add_ticks_as_ms(root, nullptr, 1'000'010, 1000);
    kt_json_add_ticks_as_us(root, nullptr, 1500, 1000);
    kt_json_add_ticks_as_us(root, nullptr, 1500, 1);
    kt_json_end(root);
    assert_text(kt_output_get_text(&output),
                "[\"18446744073709551615\",null,100,null,1.00001,1.5,1500]");
}

TEST(test_json_string_round_trips_at_every_length) {
    char string[2 * KT_OUTPUT_RESERVE_SIZE] = {};
    for (size_t length = 1; length < sizeof string; length++) {
        memset(string, 'a', length);
        string[length - 1] = (char)(length % 127 + 1);
        kt_output output;
        kt_output_init(&output);
        kt_output_write_json_string(&output, kt_text_of(string));
        cJSON *parsed = cJSON_Parse(kt_output_get_string(&output));
        assert_string_equal(cJSON_GetStringValue(parsed), string);
        cJSON_Delete(parsed);
        kt_output_free(&output);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_json_writer_closes_nested_containers_implicitly),
        cmocka_unit_test(test_json_writer_formats_numbers),
        cmocka_unit_test(test_json_string_round_trips_at_every_length),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

/* cmocka, and the helpers that the C tests share. */
#ifndef TESTS_ASSERTIONS_H
#define TESTS_ASSERTIONS_H

#include "io/output.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Declares a test function that does not use cmocka's state parameter. */
#define TEST(name) static void name(void **)

/* Like assert_true, but the static analyzer knows that it does not return on failure. */
#define require(condition) ((condition) ? (void)0 : abort_test(#condition, __FILE__, __LINE__))
[[noreturn]] void abort_test(const char *condition, const char *file, int line);

/* Asserts that `text` equals the string `expected`. */
void assert_text(kt_text text, const char *expected);

/* Returns the path of `name` in a directory that is removed at exit. Valid until the next call. */
const char *get_temp_path(const char *name);

/* Replaces the content of the temporary file `name`, and returns its path. */
const char *write_temp_file(const char *name, kt_text content);
void append_temp_file(const char *name, kt_text content);

/* Appends the content of the file at `path` to `output`. */
void read_file(const char *path, kt_output *output);

/* Appends a recording from the generator behind `synth` to `output`. */
void generate_recording(uint64_t frame_count, uint64_t seed, kt_output *output);

#endif

/* Folded stacks. Chunks of the file are tokenized in parallel, and inserted in order. */
#include "import/importer.h"
#include "base/c_locale.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/text_scan.h"
#include "base/thread_pool.h"
#include "calltree/call_tree.h"
#include "format/folded.h"
#include "import/counters.h"
#include "import/folded/inserter.h"
#include "import/folded/tokenizer.h"
#include "import/profile/builder.h"
#include "import/profile/formats.h"
#include "import/profile/line_reader.h"
#include "io/input_file.h"
#include "kuitrace/limits.h"

#include <inttypes.h>

static constexpr size_t MAX_QUOTED_SIZE = 40;

typedef struct folded_reader {
    const kt_input_file *file;
    kt_profile_builder *builder;
    bool has_two_weights;
    uint64_t line_count, stack_count; /* In the chunks inserted so far. */
    char first_invalid_reason[160];
    size_t slot_count;
    kt_tokenized_chunk chunks[KT_MAX_JOB_SLOTS];
} folded_reader;

/* Whether `prefix` has a stack of several frames that only comments and stacks precede. */
static bool detect_folded(kt_text prefix) {
    for (kt_text line; kt_read_prefix_line(&prefix, &line);) {
        kt_folded_stack stack;
        kt_folded_line_kind kind = kt_parse_folded_line(line, false, &stack);
        if (kind == KT_FOLDED_STACK && kt_text_contains(line, KT_TEXT(";")))
            return true;
        if (kind != KT_FOLDED_STACK && kind != KT_FOLDED_COMMENT)
            return false;
    }
    return false;
}

/* Whether any line of `prefix` ends in a weight. */
static bool has_weighted_line(kt_text prefix) {
    /* A NUL byte after a stack is reported by the import, with its line number. */
    prefix.size = kt_text_find(prefix, KT_TEXT("\0"));
    bool is_partial = prefix.size >= KT_INPUT_PREFIX_SIZE, has_invalid_line = false;
    for (kt_text line; kt_read_prefix_line(&prefix, &line);) {
        /* Indented JSON has lines that end in a number. */
        if (kt_text_equals(kt_text_trim(line), KT_TEXT("{")))
            return false;
        kt_folded_stack stack;
        kt_folded_line_kind kind = kt_parse_folded_line(line, false, &stack);
        if (kind != KT_FOLDED_COMMENT && kind != KT_FOLDED_MISSING_WEIGHT)
            return true;
        has_invalid_line |= kind == KT_FOLDED_MISSING_WEIGHT && prefix.size;
    }
    /* The first stack may end after the prefix. */
    return is_partial && !has_invalid_line;
}

/* Sets `has_two_weights` to whether there are stacks and all of them end in two numbers. For a file
 * with one weight, this usually stops at the first line. */
static bool detect_two_weights(const kt_input_file *file, kt_line_chunk *chunk,
                               bool *has_two_weights, kt_error *error) {
    *has_two_weights = false;
    for (size_t i = 0; !chunk->status && i < kt_count_line_chunks(file); i++) {
        if (!kt_line_chunk_load(chunk, file, i, error))
            return false;
        for (kt_text line; kt_line_chunk_read_line(chunk, &line);) {
            kt_folded_stack stack;
            kt_folded_line_kind kind = kt_parse_folded_line(line, true, &stack);
            *has_two_weights |= kind == KT_FOLDED_STACK;
            if (kind == KT_FOLDED_MISSING_WEIGHT &&
                kt_parse_folded_line(line, false, &stack) == KT_FOLDED_STACK) {
                *has_two_weights = false;
                return true;
            }
        }
    }
    return true;
}

static bool select_weight_count(folded_reader *reader, kt_error *error) {
    kt_profile_builder *builder = reader->builder;
    uint32_t weight_count = builder->options->weight_count;
    bool allows_two_sides = builder->request->is_only_input && !builder->tree->is_flame_chart;
    if (weight_count == 2 && !allows_two_sides)
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "%s: folded stacks with two weights must be the only input, and cannot be a "
                       "flame chart",
                       reader->file->name);
    reader->has_two_weights = weight_count == 2;
    if (!weight_count && allows_two_sides) {
        kt_line_chunk chunk = {};
        bool is_detected =
            detect_two_weights(reader->file, &chunk, &reader->has_two_weights, error);
        kt_line_chunk_free(&chunk);
        if (!is_detected)
            return false;
        if (reader->has_two_weights)
            kt_profile_builder_report(builder,
                                      "note: every line ends in two numbers, which are read as the "
                                      "weights before and after; set weights to 1 if the first is "
                                      "part of the name");
    }
    builder->has_two_sides = reader->has_two_weights;
    return !builder->has_two_sides ||
           kt_tree_reserve_side(builder->tree, KT_TREE_BEFORE, reader->file->name, error);
}

static bool tokenize_chunk(void *context, size_t index, kt_error *error) {
    folded_reader *reader = context;
    return kt_tokenized_chunk_read(&reader->chunks[index % reader->slot_count], reader->file, index,
                                   reader->has_two_weights, error);
}

static bool count_invalid_lines(folded_reader *reader, const kt_tokenized_chunk *chunk,
                                kt_error *error) {
    kt_invalid_folded_line line = chunk->invalid_line;
    uint64_t line_number = reader->line_count + line.line_number;
    kt_text word =
        kt_text_remove_prefix(line.word, kt_subtract_saturating(line.word.size, MAX_QUOTED_SIZE));
    if (line.kind == KT_FOLDED_WEIGHT_OUT_OF_RANGE)
        return kt_fail(error, KT_ERR_LIMIT,
                       "%s: line %" PRIu64 ": the weight %.*s is outside the limits of %g and %g",
                       reader->file->name, line_number, (int)word.size, word.data,
                       KT_MIN_FOLDED_WEIGHT, KT_MAX_FOLDED_WEIGHT);
    kt_import_counters *counters = &reader->builder->counters;
    if (!counters->counts[KT_SKIP_INVALID_LINE])
        kt_snprintf(reader->first_invalid_reason, sizeof reader->first_invalid_reason,
                    "line %" PRIu64 ": ends in '%.*s', %s", line_number, (int)word.size, word.data,
                    line.kind == KT_FOLDED_NEGATIVE_WEIGHT
                        ? "but a weight cannot be negative"
                        : "not in a space and a weight such as 1234 or 0.5");
    kt_import_counters_add(counters, KT_SKIP_INVALID_LINE, line_number);
    counters->counts[KT_SKIP_INVALID_LINE] += chunk->invalid_count - 1;
    return true;
}

static bool insert_chunks(folded_reader *reader, kt_job_queue *queue, kt_error *error) {
    size_t chunk_count = kt_count_line_chunks(reader->file);
    for (size_t i = 0; i < chunk_count; i++) {
        kt_tokenized_chunk *chunk = &reader->chunks[i % reader->slot_count];
        kt_progress_report(reader->builder->request->progress, "reading", i, chunk_count);
        if (!kt_job_queue_wait_next(queue, error))
            return false;
        if (!kt_folded_insert_lines(reader->builder, chunk, reader->line_count, error))
            return false;
        if (chunk->invalid_count && !count_invalid_lines(reader, chunk, error))
            return false;
        if (!kt_line_chunk_check(&chunk->source, reader->file, reader->line_count, error))
            return false;
        reader->line_count += chunk->source.line_number;
        reader->stack_count += chunk->lines.count;
    }
    return true;
}

static bool check_stack_count(const folded_reader *reader, kt_error *error) {
    uint64_t invalid_count = reader->builder->counters.counts[KT_SKIP_INVALID_LINE];
    if (invalid_count && invalid_count >= reader->stack_count)
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: %" PRIu64 " of %" PRIu64 " lines are not folded stacks; %s",
                       reader->file->name, invalid_count, invalid_count + reader->stack_count,
                       reader->first_invalid_reason);
    if (!reader->stack_count)
        return kt_fail(error, KT_ERR_FORMAT, "%s: contains no stacks", reader->file->name);
    return true;
}

static bool import_folded(const kt_input_file *file, kt_profile_builder *builder, kt_error *error) {
    kt_thread_pool *pool = builder->request->thread_pool;
    folded_reader reader = {
        .file = file, .builder = builder, .slot_count = kt_thread_pool_get_slot_count(pool)};
    if (!kt_check_profile_complete(file, error) || !select_weight_count(&reader, error))
        return false;
    builder->should_trim_names = true;
    if (builder->tree->nodes.count == 1 && !builder->tree->is_flame_chart)
        builder->tree->has_custom_keys = true;
    kt_job_queue *queue =
        kt_job_queue_create(pool, 0, kt_count_line_chunks(file), tokenize_chunk, &reader, error);
    if (!queue)
        return false;
    bool is_complete = insert_chunks(&reader, queue, error);
    kt_job_queue_free(queue);
    for (size_t i = 0; i < reader.slot_count; i++)
        kt_tokenized_chunk_free(&reader.chunks[i]);
    return is_complete && check_stack_count(&reader, error);
}

const kt_importer kt_folded_importer = {.name = "folded",
                                        .description = "folded stacks",
                                        .extensions =
                                            (const char *const[]){".folded", ".collapsed", nullptr},
                                        .detect_format = detect_folded,
                                        .accept_unidentified = has_weighted_line,
                                        .import_samples = import_folded};

/* A frame is stored as its metrics and arrays with null suppression: the leading zero bytes of each
 * 64-bit word are dropped. A record starts with a four-bit code for each word: its remaining byte
 * count, or ABSENT_CODE for KT_ABSENT. */
#include "query/frame_list.h"

#include "base/memory.h"
#include "base/thread_pool.h"
#include "timeline/frame_metrics.h"
#include "timeline/frame_visitor.h"

typedef struct frame_record {
    kt_frame_metrics metrics;
    kt_frame_arrays arrays;
} frame_record;

static constexpr size_t WORD_SIZE = sizeof(uint64_t);
static constexpr size_t WORD_COUNT = sizeof(frame_record) / WORD_SIZE;
static constexpr size_t HEADER_SIZE = (WORD_COUNT + 1) / 2;
static constexpr unsigned ABSENT_CODE = 9;
static_assert(sizeof(frame_record) % WORD_SIZE == 0);

/* Writes `record` to `buffer`, which holds HEADER_SIZE + sizeof *record zeroed bytes. Returns the
 * number of bytes used. */
static size_t encode_record(const frame_record *record, uint8_t *buffer) {
    size_t size = HEADER_SIZE;
    for (size_t i = 0; i < WORD_COUNT; i++) {
        uint64_t word;
        memcpy(&word, (const char *)record + i * WORD_SIZE, WORD_SIZE);
        unsigned byte_count = word ? (71 - (unsigned)__builtin_clzll(word)) / 8 : 0;
        unsigned code = word == KT_ABSENT ? ABSENT_CODE : byte_count;
        buffer[i / 2] |= (uint8_t)(code << i % 2 * 4);
        memcpy(buffer + size, &word, WORD_SIZE);
        size += code % ABSENT_CODE;
    }
    return size;
}

/* Reads up to WORD_SIZE bytes past the end of the encoded record. */
static void decode_record(const uint8_t *buffer, frame_record *record) {
    static const struct {
        uint64_t stored_bits, implied_bits;
        size_t size;
    } codes[] = {{0, 0, 0},
                 {UINT64_MAX >> 56, 0, 1},
                 {UINT64_MAX >> 48, 0, 2},
                 {UINT64_MAX >> 40, 0, 3},
                 {UINT64_MAX >> 32, 0, 4},
                 {UINT64_MAX >> 24, 0, 5},
                 {UINT64_MAX >> 16, 0, 6},
                 {UINT64_MAX >> 8, 0, 7},
                 {UINT64_MAX, 0, 8},
                 [ABSENT_CODE] = {0, KT_ABSENT, 0}};
    size_t offset = HEADER_SIZE;
    for (size_t i = 0; i < WORD_COUNT; i++) {
        unsigned code = buffer[i / 2] >> i % 2 * 4 & 0xF;
        uint64_t word;
        memcpy(&word, buffer + offset, WORD_SIZE);
        word = (word & codes[code].stored_bits) | codes[code].implied_bits;
        memcpy((char *)record + i * WORD_SIZE, &word, WORD_SIZE);
        offset += codes[code].size;
    }
}

/* The frames are divided into jobs by their rank in file order. */
typedef struct list_reader {
    kt_frame_list *list;
    uint32_t *position_by_frame; /* 1 + the frame's position in the list, or 0 if it has none. */
    size_t *job_start_indexes;   /* The first frame index of each job, and the end of the last. */
} list_reader;

typedef struct read_job {
    const list_reader *reader;
    kt_frame_array_builder array_builder;
    kt_error *error;
} read_job;

static bool store_frame(void *context, const kt_frame_range *, const kt_frame_events *events) {
    read_job *job = context;
    frame_record record = {.metrics = *events->metrics};
    if (!kt_frame_array_builder_build(&job->array_builder, events, &record.arrays, job->error))
        return false;
    uint8_t buffer[HEADER_SIZE + sizeof record] = {};
    size_t size = encode_record(&record, buffer);
    uint8_t *copy = kt_arena_allocate(job->array_builder.arena, size + WORD_SIZE, 1);
    if (!copy)
        return kt_fail_memory(job->error);
    size_t position = job->reader->position_by_frame[record.metrics.frame_index] - 1;
    job->reader->list->records[position] = memcpy(copy, buffer, size);
    return true;
}

typedef KT_VECTOR(kt_frame_range) range_vector;

/* Appends a range for each run of the job's frames. Returns false if an allocation fails. */
static bool find_job_ranges(const list_reader *reader, size_t job_index, range_vector *ranges) {
    const size_t *bounds = &reader->job_start_indexes[job_index];
    for (size_t i = bounds[0]; i < bounds[1]; i++) {
        if (!reader->position_by_frame[i])
            continue;
        bool is_adjacent = ranges->count && KT_VECTOR_LAST(*ranges).end_frame_index == i;
        if (!is_adjacent && !KT_VECTOR_PUSH(*ranges, (kt_frame_range){.first_frame_index = i}))
            return false;
        KT_VECTOR_LAST(*ranges).end_frame_index = i + 1;
    }
    return true;
}

static bool run_read_job(void *context, size_t job_index, kt_error *error) {
    const list_reader *reader = context;
    const kt_recording *recording = reader->list->recording;
    kt_arena arena = {}; /* In `list->arenas` it would share a cache line with another job's. */
    read_job job = {.reader = reader, .error = error};
    kt_frame_array_builder_init(&job.array_builder, recording, &arena);
    range_vector ranges = {};
    bool has_succeeded =
        kt_check_allocation(find_job_ranges(reader, job_index, &ranges), error) &&
        kt_visit_frames_serially(recording, ranges.items, ranges.count, store_frame, &job, error);
    reader->list->arenas[job_index] = arena;
    KT_VECTOR_FREE(ranges);
    kt_frame_array_builder_free(&job.array_builder);
    return has_succeeded;
}

/* Gives each of `job_count` jobs an equal share of the listed frames. */
static void plan_jobs(list_reader *reader, const uint32_t *frame_indexes, size_t job_count) {
    size_t count = reader->list->count;
    for (size_t position = 0; position < count; position++)
        reader->position_by_frame[frame_indexes[position]] = (uint32_t)position + 1;
    size_t frame_index = 0, rank = 0;
    for (size_t job_index = 1; job_index <= job_count; job_index++) {
        for (; rank < count * job_index / job_count; frame_index++)
            rank += reader->position_by_frame[frame_index] != 0;
        reader->job_start_indexes[job_index] = frame_index;
    }
}

static bool read_frames(kt_frame_list *list, const uint32_t *frame_indexes, kt_arena *scratch,
                        kt_error *error) {
    kt_thread_pool *pool = list->recording->thread_pool;
    size_t job_count = kt_min(kt_thread_pool_get_thread_count(pool), list->count);
    list->records = kt_allocate(list->count, sizeof *list->records, error);
    list->arenas = kt_allocate(job_count, sizeof *list->arenas, error);
    if (!list->records || !list->arenas)
        return false;
    list->arena_count = job_count;
    list_reader reader = {.list = list};
    if (!KT_ARENA_ALLOCATE(scratch, reader.position_by_frame,
                           kt_recording_get_frame_count(list->recording)) ||
        !KT_ARENA_ALLOCATE(scratch, reader.job_start_indexes, job_count + 1))
        return kt_fail_memory(error);
    plan_jobs(&reader, frame_indexes, job_count);
    return kt_thread_pool_run(pool, job_count, run_read_job, &reader, error);
}

bool kt_frame_list_read(kt_frame_list *list, const kt_recording *recording,
                        const uint32_t *frame_indexes, size_t count, kt_error *error) {
    *list = (kt_frame_list){.recording = recording, .count = count};
    kt_arena scratch = {};
    bool has_succeeded = read_frames(list, frame_indexes, &scratch, error);
    kt_arena_free(&scratch);
    if (!has_succeeded)
        kt_frame_list_free(list);
    return has_succeeded;
}

kt_frame_detail kt_frame_list_get(const kt_frame_list *list, size_t position) {
    frame_record record;
    decode_record(list->records[position], &record);
    return kt_make_frame_detail(list->recording, &record.metrics, &record.arrays);
}

void kt_frame_list_free(kt_frame_list *list) {
    for (size_t i = 0; i < list->arena_count; i++)
        kt_arena_free(&list->arenas[i]);
    free(list->arenas);
    free((void *)list->records);
    *list = (kt_frame_list){};
}

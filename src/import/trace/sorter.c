#include "import/trace/sorter.h"

#include "base/arithmetic.h"
#include "base/heap.h"
#include "base/memory.h"
#include "base/thread_pool.h"
#include "format/cursor.h"
#include "io/file.h"
#include "io/input_file.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

static constexpr size_t RUN_LENGTH = KT_BLOCK_BYTES / 2;
static constexpr size_t MAX_SLOT_COUNT = 3;
static constexpr size_t INSERTION_SORT_LENGTH = 16;
static constexpr size_t MAX_ENCODED_EVENT_SIZE = 96;
static constexpr size_t READ_SIZE = KT_BLOCK_BYTES / 4 + MAX_ENCODED_EVENT_SIZE;

/* The optional fields of an encoded event, in their order. An absent one has the value 0. */
enum : uint8_t {
    HAS_NAME = 1,
    HAS_CATEGORY = 2,
    HAS_CPU = 4,
    HAS_DURATION = 8,
    HAS_VALUES = 16,
    HAS_LABEL = 32,
    HAS_ROLE = 64
};

typedef struct sort_key {
    uint64_t time_ns;
    size_t event_index;
} sort_key;

typedef struct sorted_run {
    uint64_t next_time_ns;       /* Of the event at `cursor`, whose time delta is consumed. */
    uint64_t offset, end_offset; /* The part of the file that is not in `bytes` yet. */
    kt_byte_vector bytes;
    kt_cursor cursor;
} sorted_run;

/* The input and the result of one job. */
typedef struct run_slot {
    KT_VECTOR(kt_trace_event) events;
    KT_VECTOR(sort_key) keys;
    kt_byte_vector bytes;
    sorted_run run;
} run_slot;

struct kt_event_sorter {
    kt_job_queue *jobs;
    size_t slot_count, submitted_count;
    run_slot *current_slot, *slots[MAX_SLOT_COUNT];
    kt_input_file file;
    _Atomic uint64_t file_size;
    KT_VECTOR(sorted_run) runs; /* The results of the finished jobs, in input order. */
    kt_heap next_times;         /* Run indexes by `next_time_ns`. */
};

static void sort_by_insertion(sort_key *keys, size_t count) {
    for (size_t i = 1; i < count; i++) {
        sort_key key = keys[i];
        size_t hole = i;
        for (; hole && keys[hole - 1].time_ns > key.time_ns; hole--)
            keys[hole] = keys[hole - 1];
        keys[hole] = key;
    }
}

/* Merges keys[0, left_count) with keys[left_count, count). Moves only the keys whose times
 * overlap, which are few in a trace. */
static void merge_keys(sort_key *keys, size_t left_count, size_t count, sort_key *scratch) {
    if (keys[left_count - 1].time_ns <= keys[left_count].time_ns)
        return;
    size_t first = KT_FIND_LOWER_BOUND(keys, left_count, time_ns, keys[left_count].time_ns + 1);
    memcpy(scratch, keys + first, (left_count - first) * sizeof *keys);
    const sort_key *left = scratch, *left_end = scratch + (left_count - first);
    const sort_key *right = keys + left_count, *right_end = keys + count;
    sort_key *destination = keys + first;
    while (left < left_end && right < right_end)
        *destination++ = right->time_ns < left->time_ns ? *right++ : *left++;
    memcpy(destination, left, (size_t)(left_end - left) * sizeof *keys);
}

/* A bottom-up merge sort, linear on sorted input. `scratch` has space for `count` keys. */
static void sort_keys(sort_key *keys, size_t count, sort_key *scratch) {
    for (size_t start = 0; start < count; start += INSERTION_SORT_LENGTH)
        sort_by_insertion(keys + start, kt_min(INSERTION_SORT_LENGTH, count - start));
    for (size_t width = INSERTION_SORT_LENGTH; width < count; width *= 2)
        for (size_t start = 0; start + width < count; start += 2 * width)
            merge_keys(keys + start, width, kt_min(2 * width, count - start), scratch);
}

KT_INLINE char *encode_optional(char *destination, uint64_t value, uint8_t field, uint8_t *fields) {
    if (!value)
        return destination;
    *fields |= field;
    return kt_encode_varint(destination, value);
}

/* Encodes all of `event` except its time. */
KT_INLINE char *encode_event(char *destination, const kt_trace_event *event) {
    char *header = destination;
    uint8_t fields = 0;
    destination = kt_encode_varint(destination + 3, event->track);
    destination = encode_optional(destination, event->name, HAS_NAME, &fields);
    destination = encode_optional(destination, event->category, HAS_CATEGORY, &fields);
    destination = encode_optional(destination, event->cpu_ns + 1, HAS_CPU, &fields);
    destination = encode_optional(destination, event->duration_ns, HAS_DURATION, &fields);
    if (event->kui_values[0] | event->kui_values[1]) {
        fields |= HAS_VALUES;
        memcpy(destination, event->kui_values, sizeof event->kui_values);
        destination += sizeof event->kui_values;
    }
    destination = encode_optional(destination, event->label, HAS_LABEL, &fields);
    destination = encode_optional(destination, event->kui_role, HAS_ROLE, &fields);
    header[0] = (char)event->kind;
    header[1] = (char)event->flags;
    header[2] = (char)fields;
    return destination;
}

KT_INLINE void decode_event(kt_cursor *cursor, kt_trace_event *event) {
    uint8_t fields = cursor->position[2];
    event->kind = cursor->position[0];
    event->flags = cursor->position[1];
    cursor->position += 3;
    event->track = kt_cursor_read_u32(cursor);
    event->name = fields & HAS_NAME ? kt_cursor_read_u32(cursor) : 0;
    event->category = fields & HAS_CATEGORY ? kt_cursor_read_u32(cursor) : 0;
    event->cpu_ns = fields & HAS_CPU ? kt_cursor_read_optional(cursor) : KT_ABSENT;
    event->duration_ns = fields & HAS_DURATION ? kt_cursor_read_varint(cursor) : 0;
    event->kui_values[0] = event->kui_values[1] = 0;
    if (fields & HAS_VALUES)
        kt_cursor_read_bytes(cursor, event->kui_values, sizeof event->kui_values);
    event->label = fields & HAS_LABEL ? kt_cursor_read_u32(cursor) : 0;
    event->kui_role = fields & HAS_ROLE ? *cursor->position++ : 0;
}

/* The job: sorts a slot's events and appends them to the file, each after its time delta. */
static bool write_run(void *context, size_t job_index, kt_error *error) {
    kt_event_sorter *sorter = context;
    run_slot *slot = sorter->slots[job_index % sorter->slot_count];
    const kt_trace_event *events = slot->events.items;
    size_t count = slot->events.count;
    if (!KT_VECTOR_RESERVE(slot->keys, 2 * count) ||
        !KT_VECTOR_RESERVE(slot->bytes, count * MAX_ENCODED_EVENT_SIZE))
        return kt_fail_memory(error);
    sort_key *keys = slot->keys.items;
    for (size_t i = 0; i < count; i++)
        keys[i] = (sort_key){events[i].time_ns, i};
    sort_keys(keys, count, keys + count);

    char *start = (char *)slot->bytes.items;
    char *end = encode_event(start, &events[keys[0].event_index]);
    for (size_t i = 1; i < count; i++) {
        end = kt_encode_varint(end, keys[i].time_ns - keys[i - 1].time_ns);
        end = encode_event(end, &events[keys[i].event_index]);
    }
    size_t size = (size_t)(end - start);
    uint64_t offset = atomic_fetch_add(&sorter->file_size, size);
    slot->run = (sorted_run){
        .next_time_ns = keys[0].time_ns, .offset = offset, .end_offset = offset + size};
    int error_number = kt_write_at(sorter->file.fd, start, size, offset);
    if (error_number)
        return kt_fail_system(error, sorter->file.name, error_number);
    return true;
}

static bool initialize_sorter(kt_event_sorter *sorter, kt_thread_pool *pool, kt_error *error) {
    sorter->file = (kt_input_file){.name = KT_TEMP_FILE_DISPLAY_NAME};
    sorter->file.fd = kt_create_temp_file(error);
    if (sorter->file.fd < 0)
        return false;
    sorter->slot_count = kt_min(kt_thread_pool_get_slot_count(pool), MAX_SLOT_COUNT);
    for (size_t i = 0; i < sorter->slot_count; i++)
        if (!(sorter->slots[i] = kt_allocate(1, sizeof(run_slot), error)))
            return false;
    sorter->current_slot = sorter->slots[0];
    sorter->jobs = kt_job_queue_create(pool, 0, 0, write_run, sorter, error);
    return sorter->jobs != nullptr;
}

kt_event_sorter *kt_event_sorter_create(kt_thread_pool *pool, kt_error *error) {
    kt_event_sorter *sorter = kt_allocate(1, sizeof *sorter, error);
    if (sorter && !initialize_sorter(sorter, pool, error)) {
        kt_event_sorter_free(sorter);
        return nullptr;
    }
    return sorter;
}

static void free_slots(kt_event_sorter *sorter) {
    kt_job_queue_free(sorter->jobs);
    sorter->jobs = nullptr;
    for (size_t i = 0; i < MAX_SLOT_COUNT && sorter->slots[i]; i++) {
        KT_VECTOR_FREE(sorter->slots[i]->events);
        KT_VECTOR_FREE(sorter->slots[i]->keys);
        KT_VECTOR_FREE(sorter->slots[i]->bytes);
        free(sorter->slots[i]);
        sorter->slots[i] = nullptr;
    }
}

void kt_event_sorter_free(kt_event_sorter *sorter) {
    if (!sorter)
        return;
    free_slots(sorter);
    for (size_t i = 0; i < sorter->runs.count; i++)
        KT_VECTOR_FREE(sorter->runs.items[i].bytes);
    KT_VECTOR_FREE(sorter->runs);
    KT_VECTOR_FREE(sorter->next_times);
    if (sorter->file.fd >= 0)
        close(sorter->file.fd);
    free(sorter);
}

/* Waits for the oldest job, which frees its slot. */
static bool collect_run(kt_event_sorter *sorter, kt_error *error) {
    if (!kt_job_queue_wait_next(sorter->jobs, error))
        return false;
    uint32_t run_index = (uint32_t)sorter->runs.count;
    run_slot *slot = sorter->slots[run_index % sorter->slot_count];
    slot->events.count = 0;
    if (!KT_VECTOR_PUSH(sorter->runs, slot->run) ||
        !kt_heap_push(&sorter->next_times, slot->run.next_time_ns, run_index))
        return kt_fail_memory(error);
    return true;
}

static bool submit_run(kt_event_sorter *sorter, kt_error *error) {
    kt_job_queue_submit(sorter->jobs);
    sorter->current_slot = sorter->slots[++sorter->submitted_count % sorter->slot_count];
    if (sorter->submitted_count - sorter->runs.count == sorter->slot_count)
        return collect_run(sorter, error);
    return true;
}

bool kt_event_sorter_add(kt_event_sorter *sorter, const kt_trace_event *event, kt_error *error) {
    run_slot *slot = sorter->current_slot;
    if (!KT_VECTOR_PUSH(slot->events, *event))
        return kt_fail_memory(error);
    if (KT_UNLIKELY(slot->events.count == RUN_LENGTH))
        return submit_run(sorter, error);
    return true;
}

bool kt_event_sorter_finish(kt_event_sorter *sorter, kt_error *error) {
    if (sorter->current_slot->events.count && !submit_run(sorter, error))
        return false;
    while (sorter->runs.count < sorter->submitted_count)
        if (!collect_run(sorter, error))
            return false;
    free_slots(sorter);
    return true;
}

/* Moves the buffer of `run` to start at its cursor. */
static bool refill_run(kt_event_sorter *sorter, sorted_run *run, kt_error *error) {
    run->offset -= (uintptr_t)run->cursor.end - (uintptr_t)run->cursor.position;
    size_t size = kt_min(READ_SIZE, run->end_offset - run->offset);
    if (!kt_input_file_read(&sorter->file, run->offset, size, &run->bytes, error))
        return false;
    run->offset += size;
    run->cursor = (kt_cursor){run->bytes.items, run->bytes.items + size};
    return true;
}

bool kt_event_sorter_read(kt_event_sorter *sorter, kt_trace_event *events, size_t capacity,
                          size_t *count, kt_error *error) {
    kt_trace_event *event = events, *events_end = events + capacity;
    while (event < events_end && sorter->next_times.count) {
        uint32_t run_index = kt_heap_pop(&sorter->next_times).value;
        sorted_run *run = &sorter->runs.items[run_index];
        size_t buffered_size = (uintptr_t)run->cursor.end - (uintptr_t)run->cursor.position;
        bool has_unread_bytes = run->offset < run->end_offset;
        if (has_unread_bytes && buffered_size <= MAX_ENCODED_EVENT_SIZE &&
            !refill_run(sorter, run, error))
            return false;

        /* Reads this run until another has an earlier event, which avoids most heap operations. */
        const kt_heap_item *other = sorter->next_times.count ? sorter->next_times.items : nullptr;
        uint64_t end_time_ns = other ? other->key + (run_index < other->value) : UINT64_MAX;
        uint64_t time_ns = run->next_time_ns;
        kt_cursor cursor = run->cursor;
        const uint8_t *refill_position =
            cursor.end - (run->offset < run->end_offset ? MAX_ENCODED_EVENT_SIZE : 0);
        do {
            event->time_ns = time_ns;
            decode_event(&cursor, event++);
            if (cursor.position < cursor.end)
                time_ns += kt_cursor_read_varint(&cursor);
        } while (event < events_end && time_ns < end_time_ns && cursor.position < refill_position);
        run->cursor = cursor;
        run->next_time_ns = time_ns;

        if (cursor.position == cursor.end && run->offset == run->end_offset)
            KT_VECTOR_FREE(run->bytes);
        else if (!kt_heap_push(&sorter->next_times, time_ns, run_index))
            return kt_fail_memory(error);
    }
    *count = (size_t)(event - events);
    return true;
}

/* The content depends only on integer arithmetic, and each statement draws at most one random
 * number, because C does not specify the evaluation order within an expression. A seed therefore
 * gives the same bytes on every platform. */
#include "synth/generator.h"

#include "base/c_locale.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/random.h"
#include "base/text.h"
#include "format/writer.h"
#include "kuitrace/limits.h"

#include <inttypes.h>

/* The version, app and platform of a generated session. */
#define SESSION_TEXT "synth"

static constexpr uint64_t ROOT_NODE = 0xCBF29CE484222325ULL;

/* kui's recorder stores at most this many spans and placements per frame. */
static constexpr size_t FRAME_QUOTA = 1024;
/* The number of spans in a normal frame, excluding those of the app's view. */
static constexpr uint64_t FIXED_SPAN_COUNT = 8;
static constexpr size_t MAX_VIEW_DEPTH = 6;
static constexpr uint32_t JOB_TRACK_ID = 2;

/* Each scenario occurs at the start of every cycle of frames, and some also occur at random. */
typedef enum frame_scenario {
    SCENARIO_NORMAL,
    SCENARIO_SLOW,
    SCENARIO_LATE,
    SCENARIO_BLOCKED,
    SCENARIO_WAITED,
    SCENARIO_WASTED,
    SCENARIO_JOBS,
    SCENARIO_BURN,
    SCENARIO_COUNT
} frame_scenario;
static constexpr uint64_t CYCLE_FRAME_COUNT = 300;
static constexpr uint64_t SCENARIO_SPACING = 11;

typedef struct generator_state {
    kt_writer writer;
    kt_random random;
    uint64_t time_us, budget_us, frame_number, view_span_count;
    uint64_t view_self_us; /* The mean self time of a span of the view. */
    uint32_t last_id;
    bool is_in_frame, is_job_track_declared;
    size_t frame_record_count, remaining_burn_frame_count;
    uint64_t off_cpu_us; /* Cumulative. */
    frame_scenario scenario;
    uint32_t causes[4];
    size_t cause_count;
} generator_state;

typedef struct open_span {
    uint32_t id, parent, name, origin;
    uint64_t start_us, off_cpu_us, node;
} open_span;

static uint32_t get_name_id(generator_state *generator, const char *text) {
    return kt_writer_name(&generator->writer, kt_text_of(text));
}

static uint64_t draw_between(generator_state *generator, uint64_t min, uint64_t max) {
    return kt_random_next_in_range(&generator->random, min, max);
}

static bool draw_one_in(generator_state *generator, uint64_t period) {
    return kt_random_next_one_in(&generator->random, period);
}

static uint64_t draw_near(generator_state *generator, uint64_t duration_us) {
    return draw_between(generator, duration_us - duration_us / 4, duration_us + duration_us / 4);
}

static uint64_t draw_node(generator_state *generator) {
    return (ROOT_NODE ^ draw_between(generator, 1, 200)) * 0x100000001B3ULL;
}

#define DRAW_ITEM(generator, list) (list)[draw_between(generator, 0, KT_ARRAY_LENGTH(list) - 1)]

#define WRITE_RECORD(generator, tag, ...)                                                          \
    kt_writer_put(&(generator)->writer,                                                            \
                  &(kt_record){.kind = (tag), .time_us = (generator)->time_us, __VA_ARGS__})

static bool consume_quota(generator_state *generator) {
    return !generator->is_in_frame || generator->frame_record_count++ < FRAME_QUOTA;
}

static open_span begin_span(generator_state *generator, const char *text, uint32_t origin,
                            uint32_t parent) {
    return (open_span){
        ++generator->last_id,  parent,   get_name_id(generator, text), origin, generator->time_us,
        generator->off_cpu_us, ROOT_NODE};
}

/* Advances the time by about `self_us`, then writes `span` with that end time. */
static void end_span(generator_state *generator, open_span span, uint64_t self_us) {
    generator->time_us += draw_near(generator, self_us);
    uint64_t duration_us = generator->time_us - span.start_us;
    kt_record record = {
        .kind = KT_SPAN,
        .time_us = span.start_us,
        .span = {KT_TRACK_MAIN, span.id, span.parent, span.name, span.origin, false, duration_us,
                 duration_us - (generator->off_cpu_us - span.off_cpu_us), span.node}};
    if (consume_quota(generator))
        kt_writer_put(&generator->writer, &record);
}

static void write_leaf_span(generator_state *generator, const char *text, uint32_t origin,
                            uint32_t parent, uint64_t self_us) {
    end_span(generator, begin_span(generator, text, origin, parent), self_us);
}

static void add_cause(generator_state *generator, const char *text) {
    generator->causes[generator->cause_count++] = get_name_id(generator, text);
}

static void write_sleep(generator_state *generator, uint64_t duration_us, bool is_timer) {
    WRITE_RECORD(
        generator, KT_LOOP,
        .loop = {KT_LOOP_SLEEP, 0, is_timer ? generator->time_us + duration_us : KT_ABSENT});
    generator->time_us += duration_us;
    WRITE_RECORD(
        generator, KT_LOOP,
        .loop = {KT_LOOP_WOKE, get_name_id(generator, is_timer ? "timer" : "event"), KT_ABSENT});
}

static void write_input(generator_state *generator) {
    static const char *const kinds[][2] = {
        {"pointerMove", "hover"}, {"key", "key"}, {"wheel", "scroll"}, {"button", "click"}};
    size_t kind_index = draw_between(generator, 0, KT_ARRAY_LENGTH(kinds) - 1);
    uint32_t count = kind_index ? 1 : (uint32_t)draw_between(generator, 1, 5);
    uint64_t length_us = (count - 1) * (generator->budget_us / 200), node = draw_node(generator);
    WRITE_RECORD(
        generator, KT_INPUT,
        .input = {get_name_id(generator, kinds[kind_index][0]), count, KT_ABSENT, length_us});
    generator->time_us += length_us;
    WRITE_RECORD(generator, KT_EVENT,
                 .event = {get_name_id(generator, kinds[kind_index][1]), node});
    open_span handler = begin_span(generator, "handler", KT_ORIGIN_HOST, 0);
    if (generator->scenario == SCENARIO_LATE)
        write_leaf_span(generator, "save file", KT_ORIGIN_HOST, handler.id,
                        2 * generator->budget_us);
    end_span(generator, handler, generator->budget_us / 50);
    add_cause(generator, kinds[kind_index][0]);
}

/* Writes two jobs that overlap in time. */
static void write_jobs(generator_state *generator) {
    uint32_t parse_name = get_name_id(generator, "parse");
    if (!generator->is_job_track_declared)
        WRITE_RECORD(generator, KT_TRACK, .track = {JOB_TRACK_ID, parse_name});
    generator->is_job_track_declared = true;
    WRITE_RECORD(generator, KT_WAKE, .wake = {get_name_id(generator, "parser")});
    for (uint64_t budget_count = 4; budget_count >= 2; budget_count -= 2) {
        uint64_t duration_us = draw_near(generator, budget_count * generator->budget_us);
        kt_record job = {.kind = KT_SPAN,
                         .time_us = kt_subtract_saturating(generator->time_us, duration_us),
                         .span = {JOB_TRACK_ID, ++generator->last_id, 0, parse_name, KT_ORIGIN_HOST,
                                  false, duration_us, KT_ABSENT, 0}};
        kt_writer_put(&generator->writer, &job);
        generator->time_us += draw_near(generator, generator->budget_us / 40);
    }
    WRITE_RECORD(generator, KT_MARK,
                 .mark = {KT_TRACK_MAIN, get_name_id(generator, "file parsed")});
    add_cause(generator, "wake");
    add_cause(generator, "wake: parser");
}

static void write_gap(generator_state *generator) {
    generator->cause_count = 0;
    if (generator->frame_number == 1) {
        add_cause(generator, "first");
    } else if (generator->remaining_burn_frame_count) {
        write_sleep(generator, draw_between(generator, 0, generator->budget_us / 100), true);
        add_cause(generator, "owed");
    } else if (generator->scenario == SCENARIO_BLOCKED) {
        generator->time_us += draw_near(generator, 4 * generator->budget_us);
        WRITE_RECORD(generator, KT_LOOP,
                     .loop = {KT_LOOP_OS, get_name_id(generator, "resized"), KT_ABSENT});
        add_cause(generator, "resize");
    } else if (generator->scenario == SCENARIO_LATE || !draw_one_in(generator, 4)) {
        write_sleep(generator, draw_between(generator, 0, 2 * generator->budget_us), false);
        write_input(generator);
    } else {
        write_sleep(generator, draw_between(generator, 0, 2 * generator->budget_us), true);
        uint32_t why = get_name_id(generator, "caret blink");
        WRITE_RECORD(generator, KT_REQUEST,
                     .request = {why, get_name_id(generator, "src/editor.rs:88")});
        add_cause(generator, "request: caret blink");
    }
    if (generator->scenario == SCENARIO_JOBS)
        write_jobs(generator);
}

static void write_component(generator_state *generator, uint32_t parent) {
    static const char *const components[] = {"kit/table", "kit/tabs", "kit/button"};
    bool is_rebuilt = draw_one_in(generator, generator->remaining_burn_frame_count ? 2 : 6);
    uint64_t node = draw_node(generator);
    uint32_t origin = KT_ORIGIN_EXTENSION + get_name_id(generator, "kit");
    write_leaf_span(generator, "fill kit", origin, parent,
                    is_rebuilt ? generator->view_self_us : generator->view_self_us / 10);
    char why[32] = "";
    if (is_rebuilt)
        kt_snprintf(why, sizeof why, "hover %016" PRIx64, node);
    uint32_t component = get_name_id(generator, DRAW_ITEM(generator, components)),
             answer = get_name_id(generator, is_rebuilt ? "reads" : "replayed");
    if (consume_quota(generator))
        WRITE_RECORD(generator, KT_PLACEMENT,
                     .placement = {node, component, answer, get_name_id(generator, why)});
    generator->time_us++;
}

/* Writes a random tree of spans under the span id `build`. Each depth has its own names. */
static void write_view(generator_state *generator, uint32_t build) {
    static const char *const names[MAX_VIEW_DEPTH][3] = {
        {"editor", "editor", "sidebar"}, {"rows", "minimap", "status"},
        {"row", "row", "gutter"},        {"highlight", "wrap", "caret"},
        {"shape", "shape", "measure"},   {"glyphs", "font", "atlas"}};
    open_span open_spans[MAX_VIEW_DEPTH];
    size_t depth = 0;
    for (uint64_t i = 0; i < generator->view_span_count; i++) {
        while (depth == MAX_VIEW_DEPTH || (depth > 1 && draw_one_in(generator, 3)))
            end_span(generator, open_spans[--depth], generator->view_self_us);
        uint32_t parent = depth ? open_spans[depth - 1].id : build;
        if (i % 5 == 4) {
            write_component(generator, parent);
            continue;
        }
        open_spans[depth] =
            begin_span(generator, DRAW_ITEM(generator, names[depth]), KT_ORIGIN_HOST, parent);
        open_spans[depth++].node = draw_node(generator);
        generator->time_us += generator->view_self_us / 4;
    }
    uint32_t innermost = depth ? open_spans[depth - 1].id : build;
    if (generator->scenario == SCENARIO_SLOW)
        write_leaf_span(generator, "reflow", KT_ORIGIN_HOST, innermost, 2 * generator->budget_us);
    if (generator->scenario == SCENARIO_WAITED) {
        open_span lock = begin_span(generator, "wait for lock", KT_ORIGIN_HOST, innermost);
        generator->time_us += generator->budget_us / 2;
        generator->off_cpu_us += generator->budget_us / 2;
        end_span(generator, lock, 0);
    }
    while (depth)
        end_span(generator, open_spans[--depth], generator->view_self_us);
}

static void begin_frame(generator_state *generator) {
    kt_record begin = {
        .kind = KT_FRAME_BEGIN,
        .time_us = generator->time_us,
        .begin = {generator->frame_number, generator->causes, generator->cause_count}};
    open_span prepare = begin_span(generator, "prepare frame", KT_ORIGIN_KUI, 0);
    write_leaf_span(generator, "prepare tree", KT_ORIGIN_KUI, prepare.id,
                    generator->budget_us / 500);
    write_leaf_span(generator, "prepare text", KT_ORIGIN_KUI, prepare.id,
                    generator->budget_us / 800);
    end_span(generator, prepare, generator->budget_us / 1000);
    kt_writer_put(&generator->writer, &begin);
    generator->is_in_frame = true;
    generator->frame_record_count = 0;
    if (generator->remaining_burn_frame_count) {
        uint32_t what = get_name_id(generator, "transition"),
                 who = get_name_id(generator, "root/toolbar/progress (width)");
        WRITE_RECORD(generator, KT_HOLDER,
                     .holder = {generator->frame_number, what, who, ROOT_NODE ^ 0xFF});
    }
}

static void end_frame(generator_state *generator) {
    int64_t row_count = (int64_t)draw_between(generator, 30, 60),
            shaped_count = (int64_t)draw_between(generator, 0, 4);
    WRITE_RECORD(generator, KT_COUNTER,
                 .counter = {generator->frame_number, get_name_id(generator, "rows"), row_count});
    if (shaped_count)
        WRITE_RECORD(generator, KT_COUNTER,
                     .counter = {generator->frame_number, get_name_id(generator, "texts shaped"),
                                 shaped_count});
    bool is_unchanged = generator->scenario == SCENARIO_WASTED ||
                        (generator->remaining_burn_frame_count && draw_one_in(generator, 3));
    kt_change change = generator->frame_number == 1 ? KT_CHANGE_UNKNOWN
                       : is_unchanged               ? KT_UNCHANGED
                                                    : KT_CHANGED;
    WRITE_RECORD(
        generator, KT_FRAME_END,
        .end = {generator->frame_number, change, (uint32_t)draw_between(generator, 300, 900)});
    generator->is_in_frame = false;
}

static void present_frame(generator_state *generator) {
    uint64_t render_us = draw_near(generator, generator->budget_us / 12);
    uint64_t wait_us =
        generator->budget_us - 1 - (generator->time_us + render_us) % generator->budget_us;
    generator->time_us += render_us + wait_us;
    WRITE_RECORD(generator, KT_PRESENT, .present = {generator->frame_number, render_us, wait_us});
    write_leaf_span(generator, "text maintenance", KT_ORIGIN_KUI, 0, generator->budget_us / 1500);
    if (generator->frame_number % 30 == 0) {
        double bytes = (double)(180000000 + 512 * draw_between(generator, 0, 40000));
        WRITE_RECORD(generator, KT_GAUGE, .gauge = {get_name_id(generator, "footprint"), bytes});
    }
}

static frame_scenario draw_scenario(generator_state *generator) {
    uint64_t cycle_position = generator->frame_number % CYCLE_FRAME_COUNT;
    if (generator->remaining_burn_frame_count)
        return SCENARIO_NORMAL;
    if (cycle_position % SCENARIO_SPACING == 0 &&
        cycle_position / SCENARIO_SPACING < SCENARIO_COUNT)
        return (frame_scenario)(cycle_position / SCENARIO_SPACING);
    return draw_one_in(generator, 25)
               ? (frame_scenario)draw_between(generator, SCENARIO_SLOW, SCENARIO_JOBS)
               : SCENARIO_NORMAL;
}

static void write_frame(generator_state *generator) {
    generator->scenario = draw_scenario(generator);
    if (generator->scenario == SCENARIO_BURN)
        generator->remaining_burn_frame_count = draw_between(generator, 35, 70);
    write_gap(generator);
    begin_frame(generator);
    open_span build = begin_span(generator, "build", KT_ORIGIN_KUI, 0);
    write_view(generator, build.id);
    if (generator->scenario == SCENARIO_SLOW)
        WRITE_RECORD(generator, KT_NOTE, .note = {kt_text_of("the window was reflowed")});
    end_span(generator, build, generator->budget_us / 200);
    write_leaf_span(generator, "layout", KT_ORIGIN_KUI, 0, generator->budget_us / 16);
    write_leaf_span(generator, "emit", KT_ORIGIN_KUI, 0, generator->budget_us / 32);
    end_frame(generator);
    present_frame(generator);
    generator->remaining_burn_frame_count -= generator->remaining_burn_frame_count > 0;
}

bool kt_synth_validate_options(const kt_synth_options *options, kt_error *error) {
    if (!(options->refresh_hz >= 1 && options->refresh_hz <= KT_MAX_SYNTH_HZ))
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "invalid refresh rate %g Hz: expected 1 to the limit of %u Hz",
                       options->refresh_hz, KT_MAX_SYNTH_HZ);
    if (options->frame_count > KT_MAX_FRAMES)
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "frame count %" PRIu64 " is past the limit of %u frames",
                       options->frame_count, KT_MAX_FRAMES);
    if (options->spans_per_frame > KT_MAX_SYNTH_FRAME_SPANS)
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "span count %" PRIu64 " is past the limit of %u spans a frame",
                       options->spans_per_frame, KT_MAX_SYNTH_FRAME_SPANS);
    uint64_t span_count = options->frame_count * options->spans_per_frame;
    if (span_count > KT_MAX_SYNTH_SPANS)
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "total span count %" PRIu64 " is past the limit of %llu generated spans",
                       span_count, KT_MAX_SYNTH_SPANS);
    return true;
}

bool kt_synth_is_generated_file(const char *path) {
    kt_reader *reader = kt_reader_open(path, nullptr);
    kt_record record;
    bool is_generated = reader && kt_reader_next(reader, &record, nullptr) == KT_READ_RECORD &&
                        record.kind == KT_SESSION &&
                        kt_text_equals(record.session.kui, KT_TEXT(SESSION_TEXT));
    kt_reader_free(reader);
    return is_generated;
}

void kt_synth_generate(const kt_synth_options *options, kt_output *output,
                       const kt_progress *progress) {
    generator_state generator = {.random = {options->seed},
                                 .budget_us = (uint64_t)(1e6 / options->refresh_hz)};
    generator.view_span_count = kt_subtract_saturating(options->spans_per_frame, FIXED_SPAN_COUNT);
    generator.view_self_us =
        kt_max(generator.budget_us / 8 / kt_max(generator.view_span_count, 1), 1);
    kt_writer_init(&generator.writer, output);
    kt_text synth = KT_TEXT(SESSION_TEXT);
    WRITE_RECORD(&generator, KT_SESSION,
                 .session = {synth, synth, synth, (float)options->refresh_hz,
                             (float)(1000 / options->refresh_hz), 2, 0});
    for (generator.frame_number = 1;
         generator.frame_number <= options->frame_count && !output->has_failed;
         generator.frame_number++) {
        write_frame(&generator);
        if (generator.frame_number % 1024 == 0)
            kt_progress_report(progress, "generating", generator.frame_number,
                               options->frame_count);
    }
    kt_writer_destroy(&generator.writer);
}

/* pprof: one sample per stack. A label becomes a function, whose file name is the origin.
 *
 * Concatenated protobuf messages merge, so the profile is streamed as many small Profile messages.
 */
#include "analysis/call_tree_loader.h"
#include "base/memory.h"
#include "calltree/call_tree.h"
#include "calltree/scaling.h"
#include "calltree/weight_unit.h"
#include "calltree/weights.h"
#include "export/exporter.h"
#include "export/profile.h"
#include "format/metadata.h"
#include "format/pprof.pb-c.h"
#include "io/escape.h"

enum recording_value { VALUE_CALLS, VALUE_CPU, VALUE_WALL, MAX_VALUE_COUNT };

typedef struct pprof_writer {
    const kt_tree *tree;
    kt_output *output;
    size_t value_count;
    /* The type and the unit of each value. pprof displays the last one by default. */
    const char *value_names[2 * MAX_VALUE_COUNT];
    int64_t weight_factor; /* Converts a weight to the unit of its value. */
    int64_t start_ns;      /* Since the Unix epoch, or 0. */
} pprof_writer;

typedef struct output_buffer {
    ProtobufCBuffer base;
    kt_output *output;
} output_buffer;

static void append_bytes(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes) {
    kt_output_write_bytes(((output_buffer *)buffer)->output, bytes, size);
}

static void write_message(kt_output *output, const KtPprof__Profile *message) {
    output_buffer buffer = {{append_bytes}, output};
    kt_pprof__profile__pack_to_buffer(message, &buffer.base);
}

/* Returns `value` * `factor`, rounded and saturated. Exact for an integer `value`. */
static int64_t scale_to_integer(double value, int64_t factor) {
    if (value >= (double)(INT64_MAX / factor))
        return INT64_MAX;
    return (int64_t)value * factor + llround((value - floor(value)) * (double)factor);
}

static void write_header(const pprof_writer *writer) {
    KtPprof__Profile message = KT_PPROF__PROFILE__INIT;
    KtPprof__ValueType types[MAX_VALUE_COUNT], *type_pointers[MAX_VALUE_COUNT];
    for (size_t i = 0; i < writer->value_count; i++) {
        type_pointers[i] = &types[i];
        kt_pprof__value_type__init(&types[i]);
        types[i].type = (int64_t)(writer->tree->strings.count + 2 * i);
        types[i].unit = types[i].type + 1;
    }
    const kt_tree_input *input = &writer->tree->inputs[KT_TREE_AFTER];
    message.sample_type = type_pointers;
    message.n_sample_type = writer->value_count;
    message.time_nanos = writer->start_ns;
    message.duration_nanos =
        scale_to_integer((double)input->duration_ticks, 1000 / (int64_t)input->ticks_per_us);
    write_message(writer->output, &message);
}

/* The tree's strings, followed by `value_names`. pprof prints them unescaped, so control characters
 * are escaped here. */
static void write_string_table(const pprof_writer *writer) {
    const kt_string_table *strings = &writer->tree->strings;
    kt_output escaped;
    kt_output_init(&escaped);
    for (size_t i = 0; i < strings->count + 2 * writer->value_count; i++) {
        kt_output_clear(&escaped);
        kt_output_write_terminal_text(
            &escaped, i < strings->count ? kt_string_table_get(strings, i)
                                         : kt_text_of(writer->value_names[i - strings->count]));
        KtPprof__Profile message = KT_PPROF__PROFILE__INIT;
        message.string_table =
            &(ProtobufCBinaryData){kt_output_get_size(&escaped), (uint8_t *)escaped.start};
        message.n_string_table = 1;
        write_message(writer->output, &message);
    }
    kt_output_propagate_error(writer->output, &escaped);
    kt_output_free(&escaped);
}

/* Writes a function and its only location, both with the id `label_index` + 1. */
static void write_function(const pprof_writer *writer, size_t label_index) {
    KtPprof__Function function = KT_PPROF__FUNCTION__INIT, *functions = &function;
    KtPprof__Line line = KT_PPROF__LINE__INIT, *lines = &line;
    KtPprof__Location location = KT_PPROF__LOCATION__INIT, *locations = &location;
    KtPprof__Profile message = KT_PPROF__PROFILE__INIT;
    function.id = line.function_id = location.id = label_index + 1;
    function.name = writer->tree->labels.items[label_index].name_index;
    function.filename = writer->tree->labels.items[label_index].origin_index;
    location.line = &lines;
    message.function = &functions;
    message.location = &locations;
    location.n_line = message.n_function = message.n_location = 1;
    write_message(writer->output, &message);
}

/* Writes nothing for a node without calls or weight. `location_ids` has capacity for the deepest
 * stack. */
static void write_sample(const pprof_writer *writer, size_t node_index, uint64_t *location_ids) {
    const kt_tree *tree = writer->tree;
    kt_cost cost = kt_tree_get_cost(tree, KT_TREE_AFTER, node_index);
    if (!cost.call_stats.call_count && cost.weight.self == 0)
        return;
    int64_t values[MAX_VALUE_COUNT] = {
        [VALUE_CALLS] = (int64_t)cost.call_stats.call_count,
        [VALUE_CPU] = scale_to_integer(cost.call_stats.cpu_ticks, writer->weight_factor),
        [VALUE_WALL] = scale_to_integer(cost.weight.self, writer->weight_factor)};
    KtPprof__Sample sample = KT_PPROF__SAMPLE__INIT, *samples = &sample;
    KtPprof__Profile message = KT_PPROF__PROFILE__INIT;
    for (; node_index != KT_TREE_ROOT; node_index = tree->nodes.items[node_index].parent_index)
        location_ids[sample.n_location_id++] =
            (uint64_t)tree->nodes.items[node_index].label_index + 1;
    sample.location_id = location_ids;
    /* A profile has only the last value. */
    sample.value = values + MAX_VALUE_COUNT - writer->value_count;
    sample.n_value = writer->value_count;
    message.sample = &samples;
    message.n_sample = 1;
    write_message(writer->output, &message);
}

static bool write_profile(const pprof_writer *writer, kt_error *error) {
    uint64_t *location_ids = kt_allocate(KT_MAX_TREE_DEPTH, sizeof *location_ids, error);
    if (!location_ids)
        return false;
    write_header(writer);
    write_string_table(writer);
    for (size_t i = 0; i < writer->tree->labels.count; i++)
        write_function(writer, i);
    for (size_t i = 0; i < writer->tree->nodes.count && !writer->output->has_failed; i++)
        write_sample(writer, i, location_ids);
    free(location_ids);
    return true;
}

/* Returns a self weight that is fractional or outside the range of int64_t, or 0 if none is. */
static double find_non_integer_weight(const kt_tree *tree) {
    for (size_t i = 0; i < tree->nodes.count; i++) {
        double weight = kt_round_weight(kt_tree_get_cost(tree, KT_TREE_AFTER, i).weight.self);
        if (weight != floor(weight) || weight > 0x1p63)
            return weight;
    }
    return 0;
}

bool kt_tree_export_pprof(kt_tree *tree, kt_output *output, kt_error *error) {
    kt_weight_unit *unit = &tree->inputs[KT_TREE_AFTER].unit;
    double weight = find_non_integer_weight(tree);
    if (weight != 0 && (unit->kind != KT_WEIGHT_TIME || weight > 0x1p63))
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: pprof requires 64-bit integer weights, but one is %g; export to "
                       "speedscope, or name a time unit such as seconds for the weights",
                       tree->input_name, weight);
    if (weight != 0) {
        kt_tree_multiply_weights(tree, unit->ns_per_weight);
        *unit = kt_weight_unit_parse(KT_TEXT("nanoseconds"), kt_text_of(unit->sample_type));
    }
    const char *default_type = unit->kind == KT_WEIGHT_TIME ? "time" : unit->name;
    pprof_writer writer = {.tree = tree,
                           .output = output,
                           .value_count = 1,
                           .value_names = {*unit->sample_type ? unit->sample_type : default_type,
                                           unit->kind == KT_WEIGHT_COUNT ? "count" : unit->name},
                           .weight_factor = 1};
    return write_profile(&writer, error);
}

/* Returns the wall-clock time of the start of the selection, or 0 if it is unknown. */
static int64_t get_start_ns(const kt_export_job *job, int64_t ns_per_tick) {
    const kt_metadata *metadata = &job->recording->metadata;
    if (!metadata->has_session || !metadata->session.wall_ms)
        return 0;
    return kt_add_signed_saturating(
        scale_to_integer((double)metadata->session.wall_ms, 1000000),
        scale_to_integer((double)job->selection->extent.from_us, ns_per_tick));
}

bool kt_export_pprof(const kt_export_job *job) {
    kt_tree tree;
    if (!kt_tree_init(&tree, job->error))
        return false;
    int64_t ns_per_tick = 1000 / (int64_t)job->recording->ticks_per_us;
    pprof_writer writer = {
        .tree = &tree,
        .output = job->output,
        .value_count = MAX_VALUE_COUNT,
        .value_names = {"calls", "count", "cpu", "nanoseconds", "wall", "nanoseconds"},
        .weight_factor = ns_per_tick,
        .start_ns = get_start_ns(job, ns_per_tick)};
    bool is_written =
        kt_tree_add_recording(&tree, KT_TREE_AFTER, job->selection, job->min_ticks, job->error) &&
        write_profile(&writer, job->error);
    kt_tree_free(&tree);
    return is_written;
}

#include "import/profile/builder.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/text_scan.h"
#include "calltree/transform.h"
#include "calltree/weight_unit.h"
#include "io/escape.h"
#include "kuitrace/limits.h"

#include <math.h>

static constexpr size_t MESSAGE_BUFFER_SIZE = 1024;
static constexpr size_t NAME_LIST_BUFFER_SIZE = 512;
static constexpr size_t MAX_LISTED_NAME_SIZE = 80;

bool kt_profile_builder_push_label(kt_profile_builder *builder, uint32_t label_index,
                                   kt_error *error) {
    if (label_index == KT_NONE)
        return false;
    if (builder->frames.count == KT_MAX_TREE_DEPTH)
        return kt_fail_limit(error, builder->input.name, KT_ABSENT, KT_MAX_TREE_DEPTH,
                             "levels in a stack");
    return kt_check_allocation(KT_VECTOR_PUSH(builder->frames, label_index), error);
}

bool kt_profile_builder_push_name(kt_profile_builder *builder, kt_text name, kt_error *error) {
    return kt_profile_builder_push_label(
        builder, kt_profile_builder_intern_name(builder, name, error), error);
}

bool kt_profile_builder_add_weight(kt_profile_builder *builder, uint32_t node_index, double weight,
                                   kt_error *error) {
    if (!(fabs(weight) <= KT_MAX_FOLDED_WEIGHT))
        return kt_fail(error, KT_ERR_LIMIT, "%s: the weight %g exceeds the limit of %g",
                       builder->input.name, weight, KT_MAX_FOLDED_WEIGHT);
    builder->has_negative_weights |= weight < 0;
    kt_tree_add_sample(builder->tree, builder->request->side, node_index, weight);
    return true;
}

bool kt_profile_builder_add_stack(kt_profile_builder *builder, kt_frame_order order, double weight,
                                  kt_error *error) {
    if (!builder->frames.count && !kt_profile_builder_push_name(builder, KT_TEXT(""), error))
        return false;
    size_t frame_count = builder->frames.count;
    builder->frames.count = 0;
    if (weight == 0)
        return true;
    uint32_t node_index = KT_TREE_ROOT;
    for (size_t i = 0; i < frame_count; i++) {
        uint32_t label_index =
            builder->frames.items[order == KT_ROOT_FIRST ? i : frame_count - 1 - i];
        node_index = kt_tree_get_or_add_child(builder->tree, node_index, label_index, error);
        if (node_index == KT_NONE)
            return false;
    }
    return kt_profile_builder_add_weight(builder, node_index, weight, error);
}

void kt_profile_builder_report(const kt_profile_builder *builder, const char *format, ...) {
    kt_message_handler handler = builder->options->message_handler;
    if (!handler.report)
        return;
    char text[MESSAGE_BUFFER_SIZE], message[2 * MESSAGE_BUFFER_SIZE];
    va_list arguments;
    va_start(arguments, format);
    kt_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    kt_snprintf(message, sizeof message, "%s: %s", builder->input.name, text);
    handler.report(handler.context, message);
}

/* Joins `names`, except the one at `excluded_index`, into `buffer`, and returns `buffer`. */
static const char *format_name_list(const kt_text *names, size_t name_count, size_t excluded_index,
                                    char buffer[static NAME_LIST_BUFFER_SIZE]) {
    size_t size = 0;
    buffer[0] = '\0';
    for (size_t i = 0; i < name_count; i++) {
        if (i == excluded_index)
            continue;
        bool is_full = size + MAX_LISTED_NAME_SIZE + 8 > NAME_LIST_BUFFER_SIZE;
        kt_text name = is_full ? KT_TEXT("...") : names[i];
        size += kt_snprintf(buffer + size, NAME_LIST_BUFFER_SIZE - size, "%s%.*s", size ? ", " : "",
                            (int)kt_min(name.size, MAX_LISTED_NAME_SIZE), name.data);
        if (is_full)
            break;
    }
    return buffer;
}

uint32_t kt_profile_builder_select_name(const kt_profile_builder *builder, const char *noun,
                                        const char *selected_name, const kt_text *names,
                                        size_t name_count, uint32_t default_index,
                                        kt_error *error) {
    char list[NAME_LIST_BUFFER_SIZE];
    if (!selected_name) {
        if (name_count > 1)
            kt_profile_builder_report(builder, "note: using the %s %.*s; the profile also has %s",
                                      noun,
                                      (int)kt_min(names[default_index].size, MAX_LISTED_NAME_SIZE),
                                      names[default_index].data,
                                      format_name_list(names, name_count, default_index, list));
        return default_index;
    }
    for (uint32_t i = 0; i < name_count; i++)
        if (kt_text_equals(names[i], kt_text_of(selected_name)))
            return i;
    kt_error_set(error, KT_ERR_NOT_FOUND, "%s: no %s '%s'; the profile has %s", builder->input.name,
                 noun, selected_name,
                 name_count ? format_name_list(names, name_count, name_count, list) : "none");
    return KT_NONE;
}

uint32_t kt_profile_builder_select_sample_type(kt_profile_builder *builder, const kt_text *names,
                                               size_t name_count, uint32_t default_index,
                                               kt_error *error) {
    builder->has_used_sample_type = true;
    return kt_profile_builder_select_name(builder, "sample type", builder->options->sample_type,
                                          names, name_count, default_index, error);
}

bool kt_check_profile_complete(const kt_input_file *file, kt_error *error) {
    if (file->is_truncated)
        return kt_fail(error, KT_ERR_FORMAT, "%s: the gzip data is truncated", file->name);
    return true;
}

static bool replace_semicolon(kt_output *output, int32_t code_point) {
    if (code_point == ';')
        kt_output_write_char(output, ':');
    return code_point == ';';
}

/* Repairs invalid UTF-8, and replaces ';', which separates the names in a path. */
static void write_normalized_name(kt_output *output, kt_text name) {
    bool is_plain_ascii = true;
    for (size_t i = 0; i < name.size; i++)
        is_plain_ascii &= (unsigned char)name.data[i] < 0x80 && name.data[i] != ';';
    if (is_plain_ascii)
        kt_output_write_text(output, name);
    else
        kt_output_write_escaped(output, name, replace_semicolon);
}

static void write_trimmed_name(kt_output *output, kt_text name) {
    write_normalized_name(output, kt_text_trim_start(name));
}

static void remove_negative_weights(kt_profile_builder *builder) {
    kt_tree *tree = builder->tree;
    kt_tree_side side = builder->request->side;
    size_t stack_count = 0;
    for (size_t i = 1; i < tree->nodes.count; i++) {
        double weight = kt_tree_get_cost(tree, side, i).weight.self;
        if (weight < 0) {
            tree->costs[side].weights.items[i] = (kt_weights){};
            tree->inputs[side].unfiltered_weight -= weight;
            stack_count++;
        }
    }
    if (stack_count)
        kt_profile_builder_report(builder,
                                  "warning: skipped %zu stack%s with a negative weight; to see "
                                  "decreases, compare the two original profiles",
                                  stack_count, stack_count == 1 ? "" : "s");
}

static void apply_input_options(kt_profile_builder *builder) {
    const kt_profile_options *options = builder->options;
    kt_tree_input *input = &builder->input;
    if (options->unit_name)
        input->unit = kt_weight_unit_parse(kt_text_of(options->unit_name),
                                           kt_text_of(input->unit.sample_type));
    input->frame_count = options->frame_count;
    input->is_duration_explicit = options->duration_ns > 0;
    if (input->is_duration_explicit)
        input->duration_ticks = options->duration_ns;
}

static void report_skipped_data(const kt_profile_builder *builder, const kt_importer *importer) {
    for (kt_skip_cause cause = 0; kt_skip_cause_is_damage(cause); cause++) {
        char buffer[KT_SKIP_MESSAGE_BUFFER_SIZE];
        if (kt_import_counters_format(&builder->counters, cause, buffer))
            kt_profile_builder_report(builder, "warning: %s", buffer);
    }
    if (builder->options->sample_type && !builder->has_used_sample_type)
        kt_profile_builder_report(builder, "warning: ignored the sample type '%s': %s has only one",
                                  builder->options->sample_type, importer->description);
    if (builder->options->event_filter && !builder->has_used_event_filter)
        kt_profile_builder_report(
            builder,
            "warning: ignored the event filter '%s': it requires perf script output, not %s",
            builder->options->event_filter, importer->description);
    if (builder->request->counters)
        *builder->request->counters = builder->counters;
}

bool kt_import_profile(kt_tree *tree, const kt_input_file *file, const kt_importer *importer,
                       const kt_profile_request *request, kt_error *error) {
    kt_profile_builder builder = {
        .tree = tree,
        .request = request,
        .options = &request->options,
        .input = {.name = file->name,
                  .unit = kt_weight_unit_parse(KT_TEXT("samples"), KT_TEXT("")),
                  .ticks_per_us = 1000}};
    if (!kt_tree_reserve_side(tree, request->side, file->name, error))
        return false;
    bool is_imported = importer->import_samples(file, &builder, error);
    KT_VECTOR_FREE(builder.frames);
    if (!is_imported)
        return false;
    kt_name_writer write_name =
        builder.should_trim_names ? write_trimmed_name : write_normalized_name;
    if (!kt_tree_rewrite_names(tree, write_name, false, error))
        return false;
    if (builder.has_negative_weights)
        remove_negative_weights(&builder);
    report_skipped_data(&builder, importer);
    apply_input_options(&builder);
    if (builder.has_two_sides && !kt_tree_add_input(tree, KT_TREE_BEFORE, &builder.input, error))
        return false;
    return kt_tree_add_input(tree, request->side, &builder.input, error);
}

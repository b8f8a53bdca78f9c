#include "kui-trace/commands/diff_options.h"

#include "base/memory.h"
#include "base/number_parse.h"
#include "calltree/call_tree.h"
#include "import/counters.h"
#include "import/profile/builder.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "metrics/run.h"
#include "render/styled_output.h"

const cli_option cli_warmup_options[] = {
    {.name = "warmup", .value_name = "N", .help = "Leave out the first N frames of each run"}, {}};

const cli_option cli_gate_options[] = {
    {.name = "fail-over",
     .value_name = "N%",
     .help = "Exit 1 if a counted row grew by more than this"},
    {.name = "count",
     .value_name = "ROW",
     .help = "Also count the rows that match this glob; repeatable"},
    {.name = "ignore",
     .value_name = "ROW",
     .help = "Do not count the rows that match this glob; repeatable"},
    {}};

const cli_option cli_rule_options[] = {
    {.name = "strict", .help = "Also count new rows, input latency, stalls and burns"},
    {.name = "exact", .help = "Skip the noise tests: any growth past the threshold fails"},
    {}};

static bool parse_profile_options(cli_context *context, kt_tree_side side,
                                  kt_profile_options *options) {
    kt_profile_request request;
    if (!cli_parse_profile_request(context, side, &request))
        return false;
    *options = request.options;
    return true;
}

bool cli_parse_build_options(cli_context *context, kt_build_options *options) {
    *options = (kt_build_options){.open_options = context->open_options};
    cli_scope scope;
    if (!cli_validate_stdin_operands(context) || !cli_parse_scope(context, "", &scope))
        return false;
    options->scope.scope =
        (kt_scope){.range = scope.scope.range, .from = scope.scope.from, .to = scope.scope.to};
    return cli_parse_u64_option(context, "warmup", &options->scope.warmup_frame_count) &&
           parse_profile_options(context, KT_TREE_AFTER, &options->profile_options);
}

void cli_warn_of_build_damage(const kt_build *build) {
    if (build->skipped_input_count)
        cli_print_message(
            "%s: warning: only the .kuitrace files are runs; skipped %zu other input%s, such as %s",
            build->name, build->skipped_input_count,
            kt_get_plural_suffix(build->skipped_input_count), build->first_skipped_path);
    for (size_t i = 0; i < build->runs.count; i++) {
        const kt_run *run = &build->runs.items[i];
        cli_warn_of_trailing_data(run->path.data, run->trailing_data_offset);
        if (!run->import_counters.counts[KT_SKIP_TRUNCATED_TAIL])
            cli_warn_of_damage(run->path.data, run->damage);
        cli_warn_of_import_damage(run->path.data, &run->import_counters);
    }
}

bool cli_load_usable_build(cli_context *context, unsigned measure_flags, kt_build *build) {
    *build = (kt_build){};
    kt_build_options options;
    if (!cli_parse_build_options(context, &options))
        return false;
    options.measure_flags = measure_flags;
    if (!kt_build_load(build, context->operands.items[0], &options, &context->error))
        return false;
    if (!kt_build_check_usable(build, &context->error)) {
        kt_build_free(build);
        return false;
    }
    cli_warn_of_build_damage(build);
    return true;
}

static bool parse_threshold(cli_context *context, const char *value, double *threshold) {
    kt_quantity quantity;
    if (!kt_parse_quantity(kt_text_of(value), &quantity) ||
        quantity.dimension == KT_DIMENSION_DURATION || quantity.dimension == KT_DIMENSION_SIZE)
        return cli_fail_usage(context, "--fail-over takes 10%%, 10 or the fraction 0.1x, not '%s'",
                              value);
    bool is_factor = quantity.dimension == KT_DIMENSION_FACTOR;
    if (is_factor && quantity.value > 1 && quantity.value < 2)
        return cli_fail_usage(
            context,
            "--fail-over %s is ambiguous: write %g%% to allow %g times the time, or "
            "%g%% to allow an increase of that factor",
            value, (quantity.value - 1) * 100, quantity.value, quantity.value * 100);
    *threshold = is_factor ? quantity.value : quantity.value / 100;
    return true;
}

static bool parse_gate_option(cli_context *context, const cli_parsed_option *option,
                              cli_gate *gate) {
    if (cli_option_has_name(option, "fail-over")) {
        gate->is_enforced = true;
        return parse_threshold(context, option->value, &gate->threshold);
    }
    kt_row_override override = {option->value, cli_option_has_name(option, "count")};
    if (!override.is_counted && !cli_option_has_name(option, "ignore"))
        return true;
    return kt_check_allocation(KT_VECTOR_PUSH(gate->overrides, override), &context->error);
}

bool cli_parse_gate(cli_context *context, cli_gate *gate) {
    *gate = (cli_gate){.threshold = KT_DEFAULT_THRESHOLD};
    for (size_t i = 0; i < context->options.count; i++) {
        if (!parse_gate_option(context, &context->options.items[i], gate)) {
            KT_VECTOR_FREE(gate->overrides);
            return false;
        }
    }
    return true;
}

void cli_warn_of_unmatched_overrides(const cli_gate *gate, const bool *is_matched) {
    for (size_t i = 0; i < gate->overrides.count; i++)
        if (!is_matched[i])
            cli_print_message("warning: --ignore '%s' matches no row",
                              gate->overrides.items[i].pattern);
}

kt_diff *cli_create_diff(cli_context *context, bool is_values_only) {
    kt_build_options build_options;
    kt_profile_options before_profile_options;
    cli_gate gate;
    if (!cli_parse_build_options(context, &build_options) ||
        !parse_profile_options(context, KT_TREE_BEFORE, &before_profile_options) ||
        !cli_parse_gate(context, &gate))
        return nullptr;
    kt_diff_options options = {.struct_size = sizeof options,
                               .threshold = gate.threshold,
                               .overrides = gate.overrides.items,
                               .override_count = gate.overrides.count,
                               .open_options = &context->open_options,
                               .before_profile_options = &before_profile_options,
                               .after_profile_options = &build_options.profile_options,
                               .scope = build_options.scope.scope,
                               .warmup_frame_count = build_options.scope.warmup_frame_count,
                               .is_strict = cli_count_option(context, "strict"),
                               .is_exact = cli_count_option(context, "exact"),
                               .is_lenient = !gate.is_enforced,
                               .is_values_only = is_values_only};
    kt_diff *diff = kt_diff_create(context->operands.items[0], context->operands.items[1], &options,
                                   &context->error);
    if (diff) {
        cli_warn_of_build_damage(&diff->builds[KT_DIFF_BEFORE]);
        cli_warn_of_build_damage(&diff->builds[KT_DIFF_AFTER]);
        cli_warn_of_unmatched_overrides(&gate, diff->is_override_matched);
        if (gate.overrides.count && !diff->counted_row_count)
            cli_print_message("warning: no row is left to count");
    }
    KT_VECTOR_FREE(gate.overrides);
    return diff;
}

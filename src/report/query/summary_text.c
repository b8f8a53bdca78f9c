#include "report/query/summary_text.h"

#include "base/c_locale.h"
#include "index/recording.h"
#include "query/frame_detail.h"
#include "render/table_writer.h"
#include "render/text_table.h"
#include "render/truncation.h"
#include "render/units.h"
#include "report/query/columns.h"
#include "report/query/selection_text.h"
#include "report/query/verdict_text.h"
#include "report/session.h"

#include <inttypes.h>

static constexpr size_t HISTOGRAM_BAR_WIDTH = 10;
static constexpr size_t MAX_HITCH_CAUSE_WIDTH = 32;

void kt_write_hitch_total(kt_styled_output styled, const kt_query_result *result) {
    if (!result->hitch_count) {
        kt_styled_output_printf(styled, KT_TEXT_STYLE_SUCCESS, "no hitches");
        return;
    }
    kt_styled_output_printf(styled, KT_TEXT_STYLE_ERROR, "%zu hitch%s", result->hitch_count,
                            result->hitch_count == 1 ? "" : "es");
    kt_output_write_string(styled.output, " lost ");
    kt_write_duration(styled.output, result->lost_ticks, result->recording->ticks_per_us);
}

void kt_write_trailing_stall(kt_styled_output styled, const kt_query_result *result) {
    const kt_stall *stall = &result->trailing_stall;
    kt_output *output = styled.output;
    kt_styled_output_printf(styled, KT_TEXT_STYLE_ERROR, "stalled after the last frame");
    kt_output_write_string(output, " for ");
    kt_write_duration(output, stall->ticks, result->recording->ticks_per_us);
    kt_output_write_string(output, "; ");
    kt_write_duration(output, stall->cause.ticks, result->recording->ticks_per_us);
    kt_output_write_string(output, " in ");
    kt_write_name(output, kt_stall_cause_get_name(result->recording, &stall->cause));
}

kt_next_command kt_suggest_trailing_stall_command(const kt_query_result *result) {
    const kt_stall_cause *cause = &result->trailing_stall.cause;
    if (cause->kind != KT_STALL_CAUSE_SPAN || result->trailing_stall.ticks <= result->lost_ticks)
        return (kt_next_command){};
    return kt_make_next_command("span", " %" PRIu32, cause->span_id);
}

static void write_hitch_causes(kt_styled_output styled, const kt_query_result *result) {
    const kt_summary_extension *extension = &result->summary;
    kt_write_hitch_total(styled, result);
    for (size_t i = 0; i < extension->hitch_row_count; i++) {
        const kt_hitch_row *hitch = &extension->hitches[i];
        kt_output_write_string(styled.output, i ? ", " : ": ");
        kt_write_shortened_text(styled.output, hitch->cause, MAX_HITCH_CAUSE_WIDTH);
        kt_output_printf(styled.output, " %.0f%%",
                         100 * (double)hitch->lost_us / (double)result->lost_ticks);
    }
    size_t omitted_count = extension->hitch_cause_count - extension->hitch_row_count;
    if (omitted_count)
        kt_output_printf(styled.output, " and %zu more cause%s", omitted_count,
                         kt_get_plural_suffix(omitted_count));
    kt_output_write_char(styled.output, '\n');
}

static void write_verdict_counts(kt_styled_output styled, const kt_summary *summary) {
    const char *separator = "";
    for (size_t i = 1; i <= KT_VERDICT_COUNT; i++) {
        kt_verdict_kind kind = (kt_verdict_kind)(i % KT_VERDICT_COUNT); /* NONE comes last. */
        if (!summary->verdicts[kind])
            continue;
        kt_output_write_string(styled.output, separator);
        kt_styled_output_printf(styled, kt_get_verdict_style(kind), "%zu %s",
                                summary->verdicts[kind],
                                kind ? kt_verdict_name(kind) : "without a verdict");
        separator = ", ";
    }
    kt_output_write_char(styled.output, '\n');
}

/* Continues the line of the selection. */
static void write_overview(kt_styled_output styled, const kt_query_result *result) {
    const kt_summary *summary = result->base.summary;
    if (summary->over_budget != KT_ABSENT) {
        kt_output_write_string(styled.output, " · ");
        kt_styled_output_printf(
            styled, summary->over_budget ? KT_TEXT_STYLE_ERROR : KT_TEXT_STYLE_SUCCESS,
            "%" PRIu64 " over budget (%.1f%%)", summary->over_budget, summary->over_budget_percent);
    }
    kt_output_write_char(styled.output, '\n');
    const char *notice = kt_get_evaluation_notice(result->recording);
    if (notice)
        kt_styled_output_printf(styled, KT_TEXT_STYLE_WARNING, "%s\n", notice);
    else
        write_verdict_counts(styled, summary);
    if (result->recording->budget_ticks != KT_ABSENT)
        write_hitch_causes(styled, result);
    if (result->trailing_stall.ticks) {
        kt_write_trailing_stall(styled, result);
        kt_output_write_char(styled.output, '\n');
    }
    if (summary->overflowed)
        kt_styled_output_printf(
            styled, KT_TEXT_STYLE_WARNING,
            "%zu frame%s probably overflowed the recorder and lost spans; the first is %" PRIu64
            "\n",
            summary->overflowed, kt_get_plural_suffix(summary->overflowed),
            summary->first_overflowed);
}

/* The table of percentiles, with the histogram of work to its right, one bin per row. */
typedef struct distribution_table {
    kt_text_table table;
    const kt_recording *recording;
    const kt_histogram_bar *bins;
    size_t row_count;
} distribution_table;

static void add_bin_label(distribution_table *distributions, size_t bin) {
    const kt_recording *recording = distributions->recording;
    bool has_budget = recording->budget_ticks != KT_ABSENT;
    double scale = has_budget ? 100 / (double)recording->budget_ticks
                              : kt_convert_to_ms(1, recording->ticks_per_us);
    int decimal_count = has_budget ? 0 : 1;
    const char *unit = has_budget ? "%" : " ms";
    double lower = bin ? (double)distributions->bins[bin - 1].to_us * scale : 0;
    double upper = (double)distributions->bins[bin].to_us * scale;
    if (bin + 1 == KT_HISTOGRAM_BARS)
        kt_text_table_printf(&distributions->table, "  > %.*f%s", decimal_count, lower, unit);
    else
        kt_text_table_printf(&distributions->table, "  %.*f–%.*f%s", decimal_count, lower,
                             decimal_count, upper, unit);
}

/* Completes the current row with the next bin of the histogram, if one is left. */
static void add_next_bin(distribution_table *distributions) {
    kt_text_table *table = &distributions->table;
    const kt_histogram_bar *bins = distributions->bins;
    size_t bin = distributions->row_count++;
    if (bin >= KT_HISTOGRAM_BARS) {
        kt_text_table_add_headings(table, "||");
        return;
    }
    add_bin_label(distributions, bin);
    kt_text_table_add_u64(table, bins[bin].frames);
    size_t max_frame_count = 1;
    for (size_t i = 0; i < KT_HISTOGRAM_BARS; i++)
        max_frame_count = kt_max(max_frame_count, bins[i].frames);
    bool is_over_budget = bins[bin].to_us > distributions->recording->budget_ticks;
    kt_output *bar = kt_text_table_begin_cell(table, is_over_budget ? KT_TEXT_STYLE_ERROR
                                                                    : KT_TEXT_STYLE_SUCCESS);
    size_t width = bins[bin].frames * HISTOGRAM_BAR_WIDTH / max_frame_count;
    for (size_t i = 0; i < width; i++)
        kt_output_write_string(bar, "█");
    if (bins[bin].frames && !width)
        kt_output_write_string(bar, "▏");
}

static void add_distribution(distribution_table *distributions, const char *indent,
                             const char *name, const kt_distribution *distribution) {
    const double values[] = {distribution->avg_us, (double)distribution->p50_us,
                             (double)distribution->p95_us, (double)distribution->p99_us,
                             (double)distribution->max_us};
    kt_text_table_printf(&distributions->table, "%s%s", indent, name);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(values); i++) {
        double ms = kt_convert_to_ms(values[i], distributions->recording->ticks_per_us);
        if (distribution->samples)
            kt_text_table_printf(&distributions->table, "%.*f", ms < 100 ? 2 : 0, ms);
        else
            kt_text_table_printf(&distributions->table, "-");
    }
    add_next_bin(distributions);
}

static void add_phases(distribution_table *distributions, const kt_query_result *result) {
    bool has_span_phase = false;
    for (kt_phase phase = 0; phase < KT_PHASE_COUNT; phase++) {
        const kt_distribution *distribution = &result->base.summary->phases[phase];
        bool is_expected = result->recording->is_from_kui_recorder && phase != KT_PHASE_DEVTOOLS;
        if (phase == KT_PHASE_RENDER && has_span_phase && result->summary.unphased_work.avg_us > 0)
            add_distribution(distributions, "  ", "no phase", &result->summary.unphased_work);
        if (!is_expected && !(distribution->avg_us > 0))
            continue;
        add_distribution(distributions, "  ", kt_phase_name(phase), distribution);
        has_span_phase = true;
    }
}

static void write_distributions(kt_styled_output styled, const kt_query_result *result) {
    const kt_summary *summary = result->base.summary;
    const kt_summary_extension *extension = &result->summary;
    bool is_unpresented = extension->unpresented_work.samples;
    distribution_table distributions = {.recording = result->recording,
                                        .bins = is_unpresented ? extension->unpresented_histogram
                                                               : summary->histogram};
    kt_text_table *table = &distributions.table;
    kt_text_table_init(table, "lrrrrrrrl");
    kt_text_table_add_headings(table, "ms|avg|p50|p95|p99|max");
    kt_text_table_add_headings(
        table, result->recording->budget_ticks == KT_ABSENT ? "work|frames|" : "  budget|frames|");
    add_distribution(&distributions, "", "work",
                     is_unpresented ? &extension->unpresented_work : &summary->work);
    add_distribution(&distributions, "", "pacing", &summary->pacing);
    if (result->recording->is_from_kui_recorder || summary->latency.samples)
        add_distribution(&distributions, "", "input latency", &summary->latency);
    add_phases(&distributions, result);
    while (distributions.row_count < KT_HISTOGRAM_BARS) {
        kt_text_table_add_headings(table, "|||||");
        add_next_bin(&distributions);
    }
    kt_output_write_char(styled.output, '\n');
    kt_text_table_finish(table, styled, "");
}

static void write_worst_frame_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_query_result *result = context;
    const kt_frame_detail *frame = &result->frames[index];
    kt_row_write_u64(row, frame->row.frame);
    kt_row_write_duration(row, frame->stall_ticks, result->recording->ticks_per_us);
    kt_row_write_diagnosis(row, result->recording, frame);
}

static void write_burn_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_query_result *result = context;
    const kt_burn_row *burn = &result->base.summary->longest_burns[index];
    kt_output_printf(&row->text_buffer, "%" PRIu64 ":%" PRIu64, burn->first_frame,
                     burn->last_frame);
    kt_row_write_text_buffer(row);
    kt_row_write_u64(row, burn->frames);
    kt_row_write_duration(row, burn->cost_us, result->recording->ticks_per_us);
    if (burn->holder_count) {
        kt_format_holder_list(&row->text_buffer, burn->holders, burn->holder_count, 1);
    } else {
        kt_output_write_string(&row->text_buffer, burn->cause_count ? "no holder; " : "no holder");
        kt_format_count_list(&row->text_buffer, burn->causes, burn->cause_count, 1);
    }
    kt_row_write_text_buffer(row);
}

static void write_section(kt_styled_output styled, const kt_table_schema *schema,
                          const void *context, size_t row_count) {
    if (!row_count)
        return;
    kt_output_write_char(styled.output, '\n');
    kt_write_table(styled, KT_REPORT_FORMAT_TEXT, schema, context, row_count);
}

static void write_frame_lists(kt_styled_output styled, const kt_query_result *result) {
    static const kt_table_column worst_columns[] = {{nullptr, "worst", 'r'},
                                                    {nullptr, "stall", 'r'},
                                                    {nullptr, "verdict", 'l'},
                                                    {nullptr, "why", 'l'},
                                                    {}};
    const kt_summary *summary = result->base.summary;
    write_section(styled,
                  &(kt_table_schema){.columns = worst_columns, .write_row = write_worst_frame_row},
                  result, summary->worst_count);
    char burn_heading[KT_INTEGER_BUFFER_SIZE + sizeof " burns"];
    kt_snprintf(burn_heading, sizeof burn_heading, "%zu burn%s", summary->burns,
                kt_get_plural_suffix(summary->burns));
    const kt_table_column burn_columns[] = {{nullptr, burn_heading, 'l'},
                                            {nullptr, "frames", 'r'},
                                            {nullptr, "cost", 'r'},
                                            {nullptr, "held by", 'l'},
                                            {}};
    write_section(styled, &(kt_table_schema){.columns = burn_columns, .write_row = write_burn_row},
                  result, summary->longest_burn_count);
}

static void write_group_list(kt_styled_output styled, const kt_query_result *result,
                             kt_question question, const kt_group_list *list) {
    kt_result_table table = kt_make_result_table(result, question, list->rows, list->count);
    write_section(styled, &table.schema, &table, table.row_count);
    if (list->matched_count > list->count)
        kt_styled_output_printf(styled, KT_TEXT_STYLE_DIM, "and %zu more\n",
                                list->matched_count - list->count);
}

static kt_next_command write_frameless_summary(kt_styled_output styled,
                                               const kt_query_result *result) {
    const kt_summary_extension *extension = &result->summary;
    kt_output_write_char(styled.output, '\n');
    if (!extension->spans.count) {
        kt_output_write_string(styled.output, "no frames or spans to summarize\n");
        return (kt_next_command){.name = "dump"};
    }
    write_group_list(styled, result, KT_ASK_TRACKS, &extension->tracks);
    write_group_list(styled, result, KT_ASK_SPANS, &extension->spans);
    return (kt_next_command){.name = "tree"};
}

static kt_next_command suggest_next_command(const kt_query_result *result) {
    const kt_summary *summary = result->base.summary;
    kt_next_command stall_command = kt_suggest_trailing_stall_command(result);
    if (stall_command.name)
        return stall_command;
    if (!result->hitch_count && summary->verdicts[KT_VERDICT_LATE])
        return kt_make_next_command("frames", " --sort latency");
    if (!result->hitch_count && summary->burns)
        return (kt_next_command){.name = "burns"};
    return kt_make_next_command("frame", " %" PRIu64,
                                summary->worst_count ? result->frames->row.frame
                                                     : result->base.extent.first_frame);
}

static void write_title(kt_styled_output styled, const kt_query_result *result) {
    const kt_recording_info *info = &result->base.recording;
    if (!info->session)
        return;
    kt_session session = *info->session;
    if (!session.app.size) /* A recording that starts at launch has no app name. */
        session.app = kt_text_of(info->path);
    const kt_recording *recording = result->recording;
    if (recording->frame_budget_override_ns)
        session.budget_ms =
            (float)kt_convert_to_ms((double)recording->budget_ticks, recording->ticks_per_us);
    kt_write_session_text(styled, &session);
}

kt_next_command kt_write_summary_text(kt_styled_output styled, const kt_query_result *result) {
    write_title(styled, result);
    /* Only a summary without frames lists spans. */
    kt_write_selection_text(styled, result, !result->base.recording.frame_count);
    if (!kt_recording_has_clock(result->recording)) {
        kt_styled_output_printf(styled, KT_TEXT_STYLE_WARNING, "\n%s\n",
                                kt_get_evaluation_notice(result->recording));
        return kt_make_next_command("spans", " --sort calls");
    }
    if (!result->base.recording.frame_count)
        return write_frameless_summary(styled, result);
    if (!result->base.extent.frame_count) {
        kt_output_write_string(styled.output, "\nno frames to summarize\n");
        return (kt_next_command){.name = "summary"};
    }
    write_overview(styled, result);
    write_distributions(styled, result);
    write_frame_lists(styled, result);
    return suggest_next_command(result);
}

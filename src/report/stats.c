#include "report/stats.h"

#include "analysis/aggregate.h"
#include "import/trace_import.h"
#include "io/escape.h"
#include "io/json_writer.h"
#include "render/text_table.h"
#include "render/units.h"
#include "report/json_header.h"
#include "report/session.h"

#include <inttypes.h>

static double get_seconds(const kt_stats *stats) {
    return kt_convert_to_seconds((double)stats->duration_ticks, stats->ticks_per_us);
}

static double get_frame_rate(const kt_stats *stats) {
    return stats->duration_ticks ? (double)stats->sums.frame_count / get_seconds(stats) : 0;
}

static double get_average_work_ms(const kt_stats *stats) {
    return kt_convert_to_ms(stats->work.avg_us, stats->ticks_per_us);
}

/* Counters precede gauges in `series`. */
static size_t count_counters(const kt_stats *stats) {
    size_t count = 0;
    while (count < stats->series_count && !stats->series[count].is_gauge)
        count++;
    return count;
}

static void write_duration(kt_output *output, const kt_stats *stats, const char *label,
                           uint64_t ticks) {
    kt_output_write_string(output, label);
    kt_write_duration(output, ticks, stats->ticks_per_us);
}

static void write_work(kt_styled_output styled, const kt_stats *stats) {
    kt_output *output = styled.output;
    kt_output_printf(output, "%" PRIu64 " frames in %.3f s (%.1f a second)\n",
                     stats->sums.frame_count, get_seconds(stats), get_frame_rate(stats));
    kt_output_printf(output, "work: avg %.3f ms", get_average_work_ms(stats));
    write_duration(output, stats, " · p95 ", stats->work.p95_us);
    kt_output_write_string(output, " · ");
    bool is_over_budget =
        kt_round_ticks_to_us(stats->work.max_us, stats->ticks_per_us) > stats->recording.budget_us;
    kt_styled_output_set_style(styled, is_over_budget ? KT_TEXT_STYLE_ERROR : KT_TEXT_STYLE_PLAIN);
    write_duration(output, stats, "max ", stats->work.max_us);
    kt_styled_output_set_style(styled, KT_TEXT_STYLE_PLAIN);
    kt_output_write_char(output, '\n');
}

/* Writes the lines that need the records of kui's recorder. */
static void write_burns_and_gaps(kt_styled_output styled, const kt_stats *stats) {
    const kt_frame_sums *sums = &stats->sums;
    kt_output *output = styled.output;
    if (sums->unchanged_count)
        kt_output_printf(output, "unchanged: %" PRIu64 " of %" PRIu64 "\n", sums->unchanged_count,
                         sums->frame_count);
    kt_styled_output_printf(styled, stats->burn_count ? KT_TEXT_STYLE_WARNING : KT_TEXT_STYLE_PLAIN,
                            "burns: %zu (%zu frames)", stats->burn_count, stats->burn_frame_count);
    write_duration(output, stats, "\ngaps: ", sums->gap_ticks);
    write_duration(output, stats, " · handlers ", sums->gap_handler_ticks);
    write_duration(output, stats, " · asleep ", sums->gap_sleep_ticks);
    if (stats->has_loop)
        write_duration(output, stats, " · busy ", stats->gap_busy_ticks);
    kt_output_write_char(output, '\n');
}

static void write_tracks(kt_styled_output styled, const kt_stats *stats) {
    kt_output_printf(styled.output, "%zu track%s in %.3f s, no frames\n", stats->total_track_count,
                     kt_get_plural_suffix(stats->total_track_count), get_seconds(stats));
    if (!stats->track_count)
        return;
    kt_output_write_string(styled.output, "\ntop tracks by busy time:\n");
    kt_text_table table;
    kt_text_table_init(&table, "lrrr");
    kt_text_table_add_headings(&table, "track|spans|busy|worst");
    for (const kt_group_row *row = stats->tracks; row < stats->tracks + stats->track_count; row++) {
        kt_text_table_add_text(&table, row->name);
        kt_text_table_add_u64(&table, row->calls);
        kt_text_table_add_duration(&table, row->self_us, stats->ticks_per_us);
        kt_text_table_add_duration(&table, row->worst_us, stats->ticks_per_us);
    }
    kt_text_table_finish(&table, styled, "  ");
}

static void write_groups(kt_styled_output styled, const kt_stats *stats) {
    kt_output_write_string(styled.output, "\ntop spans by total:\n");
    kt_text_table table;
    kt_text_table_init(&table, "llrrrr");
    kt_text_table_add_headings(&table, "span|origin|calls|total|self|worst");
    for (const kt_group_row *row = stats->groups; row < stats->groups + stats->group_count; row++) {
        kt_text_table_add_text(&table, row->name);
        kt_text_table_add_text(&table, row->origin);
        kt_text_table_add_u64(&table, row->calls);
        kt_text_table_add_duration(&table, row->total_us, stats->ticks_per_us);
        kt_text_table_add_duration(&table, row->self_us, stats->ticks_per_us);
        kt_text_table_add_duration(&table, row->worst_us, stats->ticks_per_us);
    }
    kt_text_table_finish(&table, styled, "  ");
}

static void write_counters(kt_output *output, const kt_stats *stats) {
    for (size_t i = 0, count = count_counters(stats); i < count; i++) {
        kt_output_write_string(output, i ? "  " : "\ncounters (avg, max a frame):\n  ");
        kt_output_write_terminal_text(output, stats->series[i].name);
        kt_output_printf(output, " %.1f %" PRId64 "\n", stats->series[i].avg, stats->series[i].max);
    }
}

void kt_write_stats_text(kt_styled_output styled, const kt_stats *stats) {
    kt_write_session_text(styled, stats->recording.session);
    if (!kt_session_is_imported(stats->recording.session) || stats->has_loop) {
        write_work(styled, stats);
        write_burns_and_gaps(styled, stats);
    } else if (stats->recording.frame_count) {
        write_work(styled, stats);
    } else {
        write_tracks(styled, stats);
    }
    if (stats->group_count)
        write_groups(styled, stats);
    write_counters(styled.output, stats);
}

static void add_frames(kt_json root, const kt_stats *stats) {
    uint32_t ticks_per_us = stats->ticks_per_us;
    kt_json_add_u64(root, "frames", stats->sums.frame_count);
    kt_json_add_double(root, "seconds", get_seconds(stats));
    kt_json_add_double(root, "frames_per_second", get_frame_rate(stats));
    kt_json work = kt_json_add_object(root, "work");
    kt_json_add_double(work, "avg", get_average_work_ms(stats));
    kt_json_add_ticks_as_ms(work, "p95", stats->work.p95_us, ticks_per_us);
    kt_json_add_ticks_as_ms(work, "max", stats->work.max_us, ticks_per_us);
    kt_json_add_u64(root, "unchanged", stats->sums.unchanged_count);
    kt_json_add_u64(root, "burns", stats->burn_count);
    kt_json_add_u64(root, "burn_frames", stats->burn_frame_count);
    kt_json gaps = kt_json_add_object(root, "gaps");
    kt_json_add_ticks_as_ms(gaps, "total", stats->sums.gap_ticks, ticks_per_us);
    kt_json_add_ticks_as_ms(gaps, "handlers", stats->sums.gap_handler_ticks, ticks_per_us);
    kt_json_add_ticks_as_ms(gaps, "asleep", stats->sums.gap_sleep_ticks, ticks_per_us);
    kt_json_add_ticks_as_ms(gaps, "busy", stats->has_loop ? stats->gap_busy_ticks : KT_ABSENT,
                            ticks_per_us);
}

static void add_groups(kt_json root, const kt_stats *stats) {
    kt_json_add_u64(root, "span_groups", stats->total_group_count);
    kt_json rows = kt_json_add_array(root, "spans");
    for (const kt_group_row *row = stats->groups; row < stats->groups + stats->group_count; row++) {
        kt_json json = kt_json_add_object(rows, nullptr);
        kt_json_add_text(json, "name", row->name);
        kt_json_add_text(json, "origin", row->origin);
        kt_json_add_u64(json, "calls", row->calls);
        kt_json_add_ticks_as_ms(json, "total", row->total_us, stats->ticks_per_us);
        kt_json_add_ticks_as_ms(json, "self", row->self_us, stats->ticks_per_us);
        kt_json_add_ticks_as_ms(json, "worst", row->worst_us, stats->ticks_per_us);
    }
}

static void add_counters(kt_json root, const kt_stats *stats) {
    kt_json rows = kt_json_add_array(root, "counters");
    for (size_t i = 0, count = count_counters(stats); i < count; i++) {
        kt_json json = kt_json_add_object(rows, nullptr);
        kt_json_add_text(json, "name", stats->series[i].name);
        kt_json_add_double(json, "avg", stats->series[i].avg);
        kt_json_add_i64(json, "max", stats->series[i].max);
    }
}

static void add_tracks(kt_json root, const kt_stats *stats) {
    kt_json_add_u64(root, "track_count", stats->total_track_count);
    kt_json rows = kt_json_add_array(root, "tracks");
    for (size_t i = 0; i < stats->track_count; i++) {
        const kt_group_row *row = &stats->tracks[i];
        kt_json json = kt_json_add_object(rows, nullptr);
        kt_json_add_text(json, "name", row->name);
        kt_json_add_u64(json, "spans", row->calls);
        kt_json_add_ticks_as_ms(json, "busy", row->self_us, stats->ticks_per_us);
        kt_json_add_ticks_as_ms(json, "worst", row->worst_us, stats->ticks_per_us);
    }
}

void kt_write_stats_json(kt_output *output, const kt_stats *stats) {
    kt_json_writer writer;
    kt_json root = kt_json_begin_object(&writer, output);
    kt_json_add_report_header(root, "stats");
    kt_json_add_string(root, "recording", stats->recording.path);
    kt_json_add_session(root, stats->recording.session);
    add_frames(root, stats);
    add_groups(root, stats);
    add_counters(root, stats);
    if (!stats->recording.frame_count && kt_session_is_imported(stats->recording.session))
        add_tracks(root, stats);
    if (stats->recording.damage.pending_bytes)
        kt_json_add_u64(root, "pending_bytes", stats->recording.damage.pending_bytes);
    kt_json_end(root);
    kt_output_write_char(output, '\n');
}

#include "report/html/recording_header.h"

#include "calltree/call_tree.h"
#include "import/counters.h"
#include "index/recording.h"
#include "render/styled_output.h"
#include "render/truncation.h"
#include "render/units.h"
#include "report/flame/caption.h"
#include "report/query/selection_text.h"
#include "report/query/summary_text.h"
#include "report/tree/weight_format.h"

static void add_titles(kt_html_document *document, const kt_query_result *summary) {
    const kt_recording_info *info = &summary->base.recording;
    kt_output_write_string(&document->text_buffer, kt_get_file_name(info->path));
    kt_html_document_flush_title(document);
    if (!info->session || summary->recording->is_imported)
        return;
    kt_output *text = &document->text_buffer;
    kt_write_name(text, info->session->app);
    kt_output_write_string(text, info->session->app.size ? " · " : "");
    kt_write_name(text, info->session->platform);
    kt_html_document_flush_subtitle(document);
}

static void add_headline(kt_html_document *document, const kt_query_result *summary,
                         const kt_query_result *spans) {
    const kt_recording *recording = summary->recording;
    kt_output *text = &document->text_buffer;
    kt_styled_output styled = {.output = text};
    kt_text_style style = KT_TEXT_STYLE_PLAIN;
    kt_write_selection_text(styled, summary, false);
    if (summary->base.extent.frame_count && recording->budget_ticks != KT_ABSENT &&
        kt_recording_has_clock(recording)) {
        kt_output_write_string(text, ": ");
        kt_write_hitch_total(styled, summary);
        style = summary->hitch_count ? KT_TEXT_STYLE_ERROR : KT_TEXT_STYLE_SUCCESS;
    }
    if (summary->summary.hitch_row_count) {
        const kt_hitch_row *hitch = summary->summary.hitches;
        kt_output_printf(text, ", %.0f%% of it to ",
                         100 * (double)hitch->lost_us / (double)summary->lost_ticks);
        kt_write_name(text, hitch->cause);
    } else if (!summary->trailing_stall.ticks && spans->base.count && spans->base.groups->self_us) {
        kt_output_write_string(text, "; the most self time is in ");
        kt_write_name(text, kt_tree_get_display_name(spans->base.groups->name));
        kt_output_write_string(text, ", ");
        kt_write_duration(text, spans->base.groups->self_us, recording->ticks_per_us);
    }
    if (summary->trailing_stall.ticks) {
        kt_output_write_string(text, ". The program ");
        kt_write_trailing_stall(styled, summary);
        style = KT_TEXT_STYLE_ERROR;
    }
    kt_output_write_char(text, '.');
    kt_html_document_flush_headline(document, style);
}

static void add_duration(kt_html_document *document, const kt_recording *recording,
                         const char *label, uint64_t ticks) {
    kt_write_duration(&document->text_buffer, ticks, recording->ticks_per_us);
    kt_html_document_flush_statistic(document, label,
                                     ticks > recording->budget_ticks ? KT_TEXT_STYLE_ERROR
                                                                     : KT_TEXT_STYLE_PLAIN);
}

static void add_statistics(kt_html_document *document, const kt_query_result *result) {
    const kt_recording *recording = result->recording;
    const kt_summary *summary = result->base.summary;
    const kt_distribution *work =
        summary->work.samples ? &summary->work : &result->summary.unpresented_work;
    if (!work->samples)
        return;
    if (recording->budget_ticks != KT_ABSENT)
        add_duration(document, recording, "budget", recording->budget_ticks);
    if (summary->over_budget != KT_ABSENT) {
        kt_format_grouped_number(&document->text_buffer, (double)summary->over_budget);
        kt_output_printf(&document->text_buffer, " (%.1f%%)", summary->over_budget_percent);
        kt_html_document_flush_statistic(document, "over budget",
                                         summary->over_budget ? KT_TEXT_STYLE_ERROR
                                                              : KT_TEXT_STYLE_PLAIN);
    }
    add_duration(document, recording, "work p50", work->p50_us);
    add_duration(document, recording, "work p95", work->p95_us);
    add_duration(document, recording, "work p99", work->p99_us);
    add_duration(document, recording, "work max", work->max_us);
    if (summary->latency.samples) {
        kt_write_duration(&document->text_buffer, summary->latency.p95_us, recording->ticks_per_us);
        kt_html_document_flush_statistic(document, "input latency p95", KT_TEXT_STYLE_PLAIN);
    }
}

static bool is_damaged(const kt_recording *recording) {
    for (kt_skip_cause cause = 0; kt_skip_cause_is_damage(cause); cause++)
        if (recording->import_counters.counts[cause])
            return true;
    return recording->damage.malformed || recording->damage.cut_off;
}

static void add_notes(kt_html_document *document, const kt_query_result *result) {
    kt_output *text = &document->text_buffer;
    const char *notice = kt_get_evaluation_notice(result->recording);
    if (notice && result->base.recording.frame_count) {
        kt_output_printf(text, "Note: %s.", notice);
        kt_html_document_flush_note(document);
    }
    size_t overflow_count = result->base.summary->overflowed;
    if (overflow_count) {
        kt_output_printf(text, "%zu frame%s probably overflowed the recorder and lost spans.",
                         overflow_count, kt_get_plural_suffix(overflow_count));
        kt_html_document_flush_note(document);
    }
    if (is_damaged(result->recording)) {
        kt_output_write_string(text, "Truncated or malformed events of the input were skipped.");
        kt_html_document_flush_note(document);
    }
}

void kt_html_add_recording_header(kt_html_document *document, const kt_query_result *summary,
                                  const kt_query_result *spans) {
    add_titles(document, summary);
    add_headline(document, summary, spans);
    add_statistics(document, summary);
    add_notes(document, summary);
}

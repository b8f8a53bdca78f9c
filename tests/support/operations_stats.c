#include "analysis/incremental_stats.h"
#include "analysis/stats.h"
#include "index/recording.h"
#include "render/styled_output.h"
#include "report/dump/dump.h"
#include "report/stats.h"
#include "support/operations.h"
#include "timeline/selection.h"

bool run_incremental_stats(const char *path, kt_error *error) {
    kt_incremental_stats incremental = {.watcher.path = path};
    kt_stats stats = {};
    bool has_changed;
    bool has_succeeded = kt_incremental_stats_poll(&incremental, &has_changed, error) &&
                         kt_incremental_stats_compute(&incremental, 3, &stats, error);
    kt_stats_free(&stats);
    kt_incremental_stats_free(&incremental);
    return has_succeeded;
}

static bool run_dump(const kt_recording *recording, const kt_scope *scope, kt_output *output,
                     kt_error *error) {
    kt_styled_output styled = {.output = output};
    kt_selection selection;
    if (!kt_selection_init(recording, scope, &selection, error))
        return false;
    bool has_succeeded = kt_write_dump(styled, false, &selection, error) &&
                         kt_write_dump(styled, true, &selection, error);
    kt_selection_free(&selection);
    return has_succeeded;
}

bool run_dump_and_stats(const kt_recording *recording, const kt_scope *scope, kt_output *output,
                        kt_error *error) {
    kt_stats stats;
    if (!run_dump(recording, scope, output, error) ||
        !kt_stats_compute(&stats, recording, scope, 10, error))
        return false;
    kt_write_stats_text((kt_styled_output){.output = output}, &stats);
    bool has_text = check_output(output, false, error);
    if (has_text)
        kt_write_stats_json(output, &stats);
    kt_stats_free(&stats);
    return has_text && check_output(output, true, error);
}

/* The text around a flame graph, shared by the static image and the script's data. Nothing here is
 * escaped. */
#ifndef KT_REPORT_FLAME_CAPTION_H
#define KT_REPORT_FLAME_CAPTION_H

#include "calltree/call_tree.h"
#include "report/flame/color.h"
#include "report/flame/options.h"
#include "report/tree/finding_format.h"

typedef struct kt_legend_entry {
    kt_color color;
    const char *label;
} kt_legend_entry;

static constexpr size_t KT_MAX_LEGEND_ENTRIES = 4;

const char *kt_flame_get_title(const kt_tree *tree, const kt_flame_options *options);

/* Writes the line `index` of the description of the inputs, or returns false if there is none. */
bool kt_flame_format_note(kt_output *output, const kt_tree *tree, const kt_flame_options *options,
                          size_t index);

/* Writes the title, the name and the weights of the finding of `kind`, which must exist. */
void kt_flame_format_finding(kt_output *output, const kt_tree_report *report, kt_finding_kind kind);

/* Fills `entries`, and returns their number. */
size_t kt_flame_list_legend(const kt_tree *tree, const kt_flame_options *options,
                            kt_legend_entry entries[static KT_MAX_LEGEND_ENTRIES]);

/* Returns the last component of `path`. Graphs and reports are shared, so they omit directories. */
const char *kt_get_file_name(const char *path);

#endif

/* The options that the query commands share. */
#ifndef CLI_COMMANDS_QUERY_OPTIONS_H
#define CLI_COMMANDS_QUERY_OPTIONS_H

#include "kui-trace/cli/command.h"
#include "kui-trace/commands/scope_options.h"
#include "kuitrace/query.h"
#include "render/table_writer.h"

extern const cli_option cli_json_options[];        /* --json */
extern const cli_option cli_list_options[];        /* --limit, --all, --format, --json */
extern const cli_option cli_direction_options[];   /* --asc, --desc */
extern const cli_option cli_span_filter_options[]; /* --name, --origin, ... */

/* Must not be moved or copied: `query` points to the other members. */
typedef struct cli_query {
    kt_query query;
    kt_report_format format;
    cli_scope scope;
    KT_VECTOR(kt_text) origins, hidden_names;
} cli_query;

/* Sets `result` to the query for `question` with the command's options applied. `range_prefix` is
 * as for cli_parse_scope. Returns false, with `context->error` set and nothing to free, on failure.
 */
[[nodiscard]] bool cli_parse_query(cli_context *context, kt_question question,
                                   const char *range_prefix, cli_query *result);

/* Frees the lists of a parsed `query`. */
void cli_query_free(cli_query *query);

/* Returns whether the scope of `result` has a range or a filter, and selects nothing. */
bool cli_is_selection_empty(const kt_result *result);

/* Warns if `format` is CSV and rows were omitted. The other formats say so themselves. */
void cli_warn_of_omitted_rows(kt_report_format format, size_t matched_count, size_t row_count);

#endif

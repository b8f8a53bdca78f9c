#include "kui-trace/cli/output_file.h"

#include "import/detect.h"
#include "import/importer.h"
#include "io/file.h"
#include "io/file_sink.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/signals.h"

#include <signal.h>
#include <unistd.h>

const cli_option cli_output_options[] = {
    {.name = "force", .help = "Replace the output file even if it holds data of another format"},
    {}};

bool cli_open_stdout(cli_context *context, kt_output *output) {
    return kt_output_attach(output, kt_file_sink_open("-", false, &context->error));
}

/* Returns whether an operand other than `path` itself names the file `status`. */
static bool is_input_file(const cli_context *context, const char *path, const struct stat *status) {
    for (size_t i = 0; i < context->operands.count; i++) {
        const char *operand = context->operands.items[i];
        struct stat operand_status;
        int result = kt_path_is_stdio(operand) ? fstat(STDIN_FILENO, &operand_status)
                                               : stat(operand, &operand_status);
        if (operand != path && !result && kt_is_same_file(status, &operand_status))
            return true;
    }
    return false;
}

/* Fails if replacing the regular file `path` would lose data. */
static bool check_replacement(cli_context *context, const char *path, const struct stat *status,
                              const char *format_name) {
    if (is_input_file(context, path, status))
        return kt_fail(&context->error, KT_ERR_IO,
                       "%s: is the input itself, which would be lost; name another file", path);
    const kt_importer *importer =
        cli_count_option(context, "force") ? nullptr : kt_identify_file(path);
    if (!importer || !strcmp(importer->name, format_name))
        return true;
    return kt_fail(&context->error, KT_ERR_IO,
                   "%s: its data (%s) would be lost; name another file, or use --force", path,
                   importer->description);
}

/* Opens the sink and registers its temporary file, with no signal delivered in between. */
static kt_file_sink *open_regular_file(const char *path, bool is_gzip, kt_error *error) {
    sigset_t all_signals, previous_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, &previous_signals);
    kt_file_sink *sink = kt_file_sink_open(path, is_gzip, error);
    if (sink)
        cli_set_cleanup_path(kt_file_sink_get_temp_path(sink));
    pthread_sigmask(SIG_SETMASK, &previous_signals, nullptr);
    return sink;
}

static kt_file_sink *open_sink(cli_context *context, const char *path, const char *format_name,
                               bool is_gzip) {
    struct stat status;
    if (!kt_path_is_stdio(path) && !stat(path, &status)) {
        /* Opening a named pipe blocks, and must remain interruptible. */
        if (!S_ISREG(status.st_mode))
            return kt_file_sink_open(path, is_gzip, &context->error);
        if (!check_replacement(context, path, &status, format_name))
            return nullptr;
    }
    return open_regular_file(path, is_gzip, &context->error);
}

bool cli_open_output(cli_context *context, const char *path, const char *format_name,
                     cli_content content, kt_output *output) {
    bool is_gzip = content == CLI_ALWAYS_GZIPPED || kt_path_is_gzip(path);
    if (!kt_output_attach(output, open_sink(context, path, format_name, is_gzip)))
        return false;
    kt_file_sink_set_thread_pool(output->sink, context->open_options.thread_pool);
    if ((content != CLI_TEXT || is_gzip) && isatty(kt_file_sink_get_fd(output->sink)))
        return kt_fail(&context->error, KT_ERR_IO,
                       "%s: refusing to write binary data to a terminal; name a file or use a pipe",
                       kt_get_output_display_name(path));
    return true;
}

bool cli_close_output(cli_context *context, bool is_complete, kt_output *output) {
    bool is_committed = is_complete && kt_output_finish(output, &context->error);
    kt_output_free(output);
    cli_set_cleanup_path("");
    return is_committed;
}

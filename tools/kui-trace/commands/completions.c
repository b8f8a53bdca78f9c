/* Shell completions, generated from the command definitions. */
#include "io/escape.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/commands/commands.h"

/* Omits the characters that are special inside single quotes or inside zsh's brackets. */
static bool omit_special_character(kt_output *, int32_t code_point) {
    return code_point < 0x80 && strchr("'\\[]", code_point);
}

static void write_help(kt_output *output, const char *prefix, const char *help,
                       const char *suffix) {
    kt_output_write_string(output, prefix);
    kt_output_write_escaped(output, kt_text_of(help), omit_special_character);
    kt_output_write_string(output, suffix);
}

static bool is_file_option(const cli_option *option) {
    return option->letter == 'o';
}

static void write_command_names(kt_output *output, const cli_command_group *table,
                                const char *separator) {
    const cli_command *command;
    for (size_t index = 0; (command = cli_get_command(table, index)); index++)
        kt_output_printf(output, "%s%s", index ? separator : "", command->name);
}

static void write_bash_command(kt_output *output, const cli_command *command) {
    const cli_option *option;
    for (size_t i = 0; (option = cli_command_get_option(command, i)); i++)
        if (option->choices)
            kt_output_printf(output, "    %s,--%s,*) words='%s' ;;\n", command->name, option->name,
                             option->choices);
    kt_output_printf(output, "    %s,*,-*) words='--help", command->name);
    for (size_t i = 0; (option = cli_command_get_option(command, i)); i++)
        kt_output_printf(output, " --%s", option->name);
    kt_output_write_string(output, "' ;;\n");
}

static void write_bash(kt_output *output, const cli_command_group *table) {
    kt_output_write_string(output, "_kui_trace() {\n    local word command='' words=''\n"
                                   "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
                                   "        case $word in ");
    write_command_names(output, table, "|");
    kt_output_write_string(output,
                           ") command=$word; break ;; esac\n    done\n    case $command,$3,$2 in\n"
                           "    ,*,-*) words='--help --version' ;;\n    ,* | help,help,*) words='");
    write_command_names(output, table, " ");
    kt_output_write_string(output, "' ;;\n");
    const cli_command *command;
    for (size_t index = 0; (command = cli_get_command(table, index)); index++)
        write_bash_command(output, command);
    kt_output_write_string(
        output,
        "    esac\n    COMPREPLY=()\n"
        "    for word in $words; do [[ $word == \"$2\"* ]] && COMPREPLY+=(\"$word\"); done\n"
        "    return 0\n}\ncomplete -o default -F _kui_trace kui-trace\n");
}

static void write_zsh_command(kt_output *output, const cli_command *command) {
    const cli_option *option;
    kt_output_printf(output, "%s) _arguments \\\n", command->name);
    for (size_t i = 0; (option = cli_command_get_option(command, i)); i++) {
        kt_output_printf(output, "    '*--%s%s", option->name, option->value_name ? "=" : "");
        write_help(output, "[", option->help, "]");
        if (option->choices)
            kt_output_printf(output, ":value:(%s)", option->choices);
        else if (option->value_name)
            kt_output_write_string(output, is_file_option(option) ? ":file:_files" : ":value: ");
        kt_output_write_string(output, "' \\\n");
    }
    kt_output_write_string(output, "    '--help[Show how to use it]' '*:file:_files' ;;\n");
}

static void write_zsh(kt_output *output, const cli_command_group *table) {
    kt_output_write_string(output, "#compdef kui-trace\nlocal -a names=(\n");
    const cli_command *command;
    for (size_t index = 0; (command = cli_get_command(table, index)); index++) {
        kt_output_printf(output, "    '%s", command->name);
        write_help(output, ":", command->summary, "'\n");
    }
    kt_output_write_string(
        output, ")\nif (( CURRENT == 2 )); then\n    _describe command names\n    return\nfi\n"
                "shift words\n(( CURRENT-- ))\ncase $words[1] in\n");
    for (size_t index = 0; (command = cli_get_command(table, index)); index++)
        write_zsh_command(output, command);
    kt_output_write_string(output, "esac\n");
}

static void write_fish(kt_output *output, const cli_command_group *table) {
    const cli_command *command;
    for (size_t index = 0; (command = cli_get_command(table, index)); index++) {
        const char *name = command->name;
        const cli_option *option;
        kt_output_printf(output, "complete -c kui-trace -f -n __fish_use_subcommand -a %s", name);
        write_help(output, " -d '", command->summary, "'\n");
        for (size_t i = 0; (option = cli_command_get_option(command, i)); i++) {
            kt_output_printf(output,
                             "complete -c kui-trace -n '__fish_seen_subcommand_from %s' -l %s%s",
                             name, option->name,
                             !option->value_name      ? ""
                             : is_file_option(option) ? " -r"
                                                      : " -x");
            if (option->choices)
                kt_output_printf(output, " -a '%s'", option->choices);
            write_help(output, " -d '", option->help, "'\n");
        }
    }
}

static bool run_completions(cli_context *context) {
    static const struct {
        const char *name;
        void (*write_script)(kt_output *, const cli_command_group *);
    } shells[] = {{"bash", write_bash}, {"zsh", write_zsh}, {"fish", write_fish}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(shells); i++) {
        if (!strcmp(context->operands.items[0], shells[i].name)) {
            shells[i].write_script(context->output.output, context->command_table);
            return true;
        }
    }
    return cli_fail_usage(context, "unknown shell '%s'; choose from: bash zsh fish",
                          context->operands.items[0]);
}

const cli_command completions_command = {.name = "completions",
                                         .operands = "SHELL",
                                         .summary = "Write completions for bash, zsh or fish",
                                         .description =
                                             "Writes the completions that make install installs.",
                                         .examples = {"completions bash"},
                                         .run = run_completions};

#include "partition/device/launcher.h"
#include "recon/cli/command.h"

#include <stdio.h>
#include <string.h>

static sartre_status run_command(const struct command *command, char *const *arguments,
                                 struct options *options, struct error *error)
{
    TRY(options_parse(options, command->name, command->flag, arguments, error));
    if (options->help) {
        help_command(command);
        return SARTRE_OK;
    }
    if (command == &reconstruct_command)
        TRY(ranks_join(&options->ranks, error));
    const struct paths *inputs = &options->source.inputs;
    if (inputs->count < command->min_inputs)
        return REFUSE(error, "no input given; usage: sartre %s %s", command->name, command->usage);
    if (inputs->count > command->max_inputs)
        return REFUSE(error, "unexpected argument '%s'; usage: sartre %s %s",
                      inputs->list[command->max_inputs], command->name, command->usage);
    struct console console = {.options = options};
    options->observer = console_observer(&console);
    if (command == &reconstruct_command)
        launcher_check(&options->ranks, &options->observer.notes);
    const sartre_status status = command->run(options, error);
    return status == SARTRE_CANCELLED ? SARTRE_FAILED : status;
}

static sartre_status run(char *const *arguments, struct options *options, struct error *error)
{
    const char *name = arguments[0];
    if (!name)
        return REFUSE(error, "no command given; see 'sartre --help'");
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        help_overview();
        return SARTRE_OK;
    }
    if (strcmp(name, "--version") == 0) {
        printf("sartre %s\n", sartre_version());
        return SARTRE_OK;
    }
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp(name, (*command)->name) == 0)
            return run_command(*command, arguments + 1, options, error);
    return REFUSE(error, "'%s' is not a command; see 'sartre --help'", name);
}

int main(int argc, char **argv)
{
    (void)argc;
    struct options options = {0};
    struct error error;
    const sartre_status status = run(argv + 1, &options, &error);
    options_free(&options);
    ranks_leave(&options.ranks, status, &error, console_error);
    return (int)status;
}

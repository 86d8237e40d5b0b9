/* A subcommand: one file that defines one of these, and one row in main.c. */
#ifndef RECON_CLI_COMMAND_H
#define RECON_CLI_COMMAND_H

#include "recon/cli/options.h"

struct command {
    const char *name;
    int flag;                   /* that marks its options in the table */
    int min_inputs, max_inputs; /* arguments that are not options */
    const char *usage, *summary, *description, *examples;
    sartre_status (*run)(const struct options *options, struct error *error);
};

extern const struct command reconstruct_command, phantom_command, project_command, compare_command,
    validate_command, info_command, metrics_command, devices_command, bench_command;

void help_overview(const struct command *const *commands, int count);
void help_command(const struct command *command);

#endif

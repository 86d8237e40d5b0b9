/* A subcommand: one file that defines one of these, and one entry in commands.c. */
#ifndef RECON_CLI_COMMAND_H
#define RECON_CLI_COMMAND_H

#include "recon/job/options.h"

struct command {
    const char *name;
    int flag;                   /* the bit that marks its options in the option table */
    int min_inputs, max_inputs; /* arguments that are not options */
    const char *usage, *summary, *description, *examples;
    sartre_status (*run)(const struct options *options, struct error *error);
};

extern const struct command reconstruct_command, phantom_command, project_command, compare_command,
    validate_command, info_command, metrics_command, devices_command, bench_command;

/* All subcommands, and then NULL. */
extern const struct command *const commands[];

#define PROGRAM_SUMMARY "Sartre reconstructs CT volumes on one or many OpenCL devices."
#define EXIT_STATUSES "Exit status: 0 done, 1 failed, 2 wrong usage or unusable input."

void help_overview(void);
void help_command(const struct command *command);

struct console {
    const struct options *options;
    double seconds, last_line; /* iterating time: so far, and when the last line was printed */
};

/* An observer that prints progress and messages on standard error; `console` must outlive it.
 * Warnings are printed even with --quiet. Under MPI only the first rank prints. */
struct observer console_observer(struct console *console);

void console_error(const struct error *error);

#endif

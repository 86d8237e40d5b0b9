#include "recon/cli/command.h"

#include <stdio.h>

void help_overview(void)
{
    puts(PROGRAM_SUMMARY "\n\nUsage: sartre COMMAND [options]\n");
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-13s %s\n", (*command)->name, (*command)->summary);
    puts("\nExamples:\n"
         "  sartre phantom --size 128x128x1 --projections sinogram.tif\n"
         "  sartre reconstruct sinogram.tif -o slice.tif\n\n"
         "'sartre COMMAND --help' lists a command's options, and 'sartre --version' the version.");
    puts(EXIT_STATUSES);
}

void help_command(const struct command *command)
{
    enum { INDENT = 22 };
    printf("Usage: sartre %s %s\n\n%s\n", command->name, command->usage, command->description);
    const char *heading = NULL;
    FOR_OPTIONS (option) {
        if (!option->name)
            heading = option->help;
        if (!(option->commands & command->flag))
            continue;
        if (heading)
            printf("\n%s:\n", heading);
        heading = NULL;
        const int width = printf("  --%s %s", option->name, option->value ? option->value : "");
        if (width >= INDENT)
            putchar('\n');
        printf("%*s%s\n", width >= INDENT ? INDENT : INDENT - width, "", option->help);
    }
    printf("\nExamples:\n%s\n", command->examples);
}

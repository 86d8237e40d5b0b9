#include "recon/cli/command.h"

#include <stdio.h>

void help_overview(const struct command *const *commands, int count)
{
    puts("Sartre reconstructs CT volumes on one or many OpenCL devices.\n\n"
         "Usage: sartre COMMAND [options]\n");
    for (int i = 0; i < count; i++)
        printf("  %-13s %s\n", commands[i]->name, commands[i]->summary);
    puts("\nExamples:\n"
         "  sartre phantom --size 128x128x1 --projections sinogram.tif\n"
         "  sartre reconstruct sinogram.tif -o slice.tif\n\n"
         "'sartre COMMAND --help' lists a command's options, and 'sartre --version' the version.\n"
         "Exit status: 0 done, 1 failed, 2 wrong usage or unusable input.");
}

void help_command(const struct command *command)
{
    enum { INDENT = 22 };
    printf("Usage: sartre %s %s\n\n%s\n", command->name, command->usage, command->description);
    const char *heading = NULL;
    for (const struct option *option = option_table; option->help; option++) {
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

/* One row of a table of options. Such tables give the parser, the help and the manual. */
#ifndef RECON_SETTINGS_OPTION_H
#define RECON_SETTINGS_OPTION_H

#include <stddef.h>

/* Sets of subcommands. */
enum {
    FOR_RECONSTRUCT = 1 << 0,
    FOR_PHANTOM = 1 << 1,
    FOR_PROJECT = 1 << 2,
    FOR_DEVICES = 1 << 3,
    FOR_COMPARE = 1 << 4,
    FOR_BENCH = 1 << 5,
    FOR_METRICS = 1 << 6,
    FOR_VALIDATE = 1 << 7,
    FOR_INFO = 1 << 8,
    FOR_RECORD = 1 << 9, /* no subcommand: the option shapes a volume, and is recorded with it */

    FOR_VOLUME = FOR_RECONSTRUCT | FOR_INFO | FOR_RECORD,
    FOR_SCANS = FOR_VOLUME | FOR_COMPARE,
    FOR_SOLVING = FOR_SCANS | FOR_VALIDATE,
};

struct option;

/* Stores the value in the option's field. If it cannot, it returns what was expected instead. */
typedef const char *value_parser(const struct option *option, const char *text, void *field);

/* A table ends with a row that has no help. */
struct option {
    const char *name;  /* NULL for a heading in the help */
    const char *value; /* as the help shows it; NULL for a switch. Choices stand between bars. */
    int commands;
    value_parser *parse; /* NULL for a list of paths, which grows each time */
    size_t field;
    const char *help;
};

#define HEADING(text)                                                                              \
    {                                                                                              \
        NULL, NULL, 0, NULL, 0, text                                                               \
    }

#endif

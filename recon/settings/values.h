/* A row of a table of options, and the kinds of value that options take. Such tables give the
 * parser, the help and the manual. */
#ifndef RECON_SETTINGS_VALUES_H
#define RECON_SETTINGS_VALUES_H

#include "partition/plan/plan.h"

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

struct number_list {
    double values[MAX_WORKERS];
    int count;
};

struct series {
    double first, step;
    int count;
};

enum { WEIGHT_AUTO = -1 };

/* Each has the type of its field beside it. */
value_parser parse_switch;           /* bool */
value_parser parse_path;             /* const char * */
value_parser parse_choice;           /* enum, from 0 in the order of the option's value */
value_parser parse_stated;           /* the same from 1, where 0 means not stated */
value_parser parse_word;             /* const char *, one of those choices in any letter case */
value_parser parse_count;            /* int, at least 1 */
value_parser parse_index;            /* int, at least 0 */
value_parser parse_number;           /* double */
value_parser parse_positive;         /* double */
value_parser parse_bandwidth;        /* double, from GB/s to bytes a second */
value_parser parse_latency;          /* double, from microseconds to seconds */
value_parser parse_bytes;            /* int64_t */
value_parser parse_relax;            /* double */
value_parser parse_fraction;         /* double, from 0 to below 1 */
value_parser parse_weight;           /* double, or WEIGHT_AUTO */
value_parser parse_low;              /* double, or none */
value_parser parse_high;             /* double, or none */
value_parser parse_range;            /* double[2] */
value_parser parse_window;           /* double[2], rising */
value_parser parse_white;            /* double, or WHITE_AUTO */
value_parser parse_center;           /* struct scan_setup */
value_parser parse_series;           /* struct series */
value_parser parse_tilt;             /* struct scan_setup */
value_parser parse_decay;            /* double */
value_parser parse_air;              /* struct span[2] */
value_parser parse_hardening;        /* struct corrections */
value_parser parse_crop, parse_rows; /* struct span */
value_parser parse_grid_size;        /* int[3] */
value_parser parse_detector;         /* int[3] */
value_parser parse_extend;           /* int */
value_parser parse_devices;          /* struct number_list */
value_parser parse_weights;          /* struct number_list */
value_parser parse_strategy;         /* const struct strategy * */

/* Whether this text names a file, and is not one of the option's own words. */
bool option_takes_path(const struct option *option, const char *text);

#endif

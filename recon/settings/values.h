/* A row of a table of options, and the kinds of value that options take. Such tables give the
 * parser, the help and the manual. */
#ifndef RECON_SETTINGS_VALUES_H
#define RECON_SETTINGS_VALUES_H

#include "partition/plan/plan.h"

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

/* Each has the type of its field beside it. */
enum value_kind {
    VALUE_PATHS,     /* struct paths, which option_set adds to */
    VALUE_SWITCH,    /* bool */
    VALUE_PATH,      /* const char * */
    VALUE_CHOICE,    /* enum, from 0 in the order of the option's value */
    VALUE_STATED,    /* the same from 1, where 0 means not stated */
    VALUE_OR_FILE,   /* enum, where any other text is the choice FILE */
    VALUE_WORD,      /* const char *, one of those choices in any letter case */
    VALUE_COUNT,     /* int, at least 1 */
    VALUE_INDEX,     /* int, at least 0 */
    VALUE_NUMBER,    /* double */
    VALUE_POSITIVE,  /* double */
    VALUE_BANDWIDTH, /* double, from GB/s to bytes a second */
    VALUE_LATENCY,   /* double, from microseconds to seconds */
    VALUE_BYTES,     /* int64_t */
    VALUE_RELAX,     /* double */
    VALUE_FRACTION,  /* double, from 0 to below 1 */
    VALUE_PART,      /* double, up to 1; 0 also stands for the whole */
    VALUE_WEIGHT,    /* double, or WEIGHT_AUTO */
    VALUE_LOW,       /* double, or none */
    VALUE_HIGH,      /* double, or none */
    VALUE_RANGE,     /* double[2] */
    VALUE_WINDOW,    /* double[2], rising */
    VALUE_METAL,     /* double, or METAL_AUTO */
    VALUE_WHITE,     /* double, or WHITE_AUTO */
    VALUE_CENTER,    /* double, or NaN for auto */
    VALUE_SERIES,    /* struct series */
    VALUE_TILT,      /* double */
    VALUE_TILT_AUTO, /* double, or NaN for auto */
    VALUE_ROW,       /* double, or NaN for auto */
    VALUE_LEAN,      /* double */
    VALUE_POINT,     /* double[3] */
    VALUE_DECAY,     /* double */
    VALUE_AIR,       /* struct span[2] */
    VALUE_HARDENING, /* struct hardening */
    VALUE_ROWS,      /* struct span */
    VALUE_RAW,       /* struct raw_layout */
    VALUE_CROP,      /* struct crop */
    VALUE_GRID_SIZE, /* int[3] */
    VALUE_DETECTOR,  /* int[3] */
    VALUE_EXTEND,    /* int */
    VALUE_WIDTH,     /* double, or WIDTH_AUTO or WIDTH_NONE */
    VALUE_DEVICES,   /* struct number_list */
    VALUE_WEIGHTS,   /* struct number_list */
    VALUE_STRATEGY,  /* const struct strategy * */
};

/* A table ends with a row that has no help. */
struct option {
    const char *name;  /* NULL for a heading in the help */
    const char *value; /* as the help shows it; NULL for a switch. Choices stand between bars. */
    int commands;
    enum value_kind kind;
    size_t field;
    const char *help;
};

struct number_list {
    double values[MAX_WORKERS];
    int count;
};

struct series {
    double first, step;
    int count;
};

enum { WEIGHT_AUTO = -1, METAL_AUTO = -1 };

/* The text's place among choices that stand between bars, in any letter case; or -1. */
int choice_index(const char *choices, const char *text);

/* Stores the value in the option's field. If it cannot, it returns what was expected instead. */
const char *value_parse(const struct option *option, const char *text, void *field);

/* Whether this text names a file, and is not one of the option's own words. */
bool option_takes_path(const struct option *option, const char *text);

#endif

/* The options of the command line, which are also the library's settings. One table gives the
 * parser, the help and the manual. */
#ifndef RECON_JOB_OPTIONS_H
#define RECON_JOB_OPTIONS_H

#include "data/io/scan/scan.h"
#include "data/prep/corrections.h"
#include "exchange/model/link_model.h"
#include "recon/job/listener.h"
#include "recon/reconstruct.h"

#include <jansson.h>

struct number_list {
    double values[MAX_WORKERS];
    int count;
};

struct series {
    double first, step;
    int count;
};

enum direction { DIRECTION_UNSTATED, DIRECTION_GIVEN, DIRECTION_REVERSED, DIRECTION_AUTO };

enum { MAX_OPTIONS = 160 };

/* What was not given is 0, but see options_default. */
struct options {
    struct scan_source source;
    struct scan_setup setup;
    struct corrections corrections;
    enum direction direction;
    struct span rows;
    struct series centers;
    int bin, detector[3], size[3];
    double voxel;
    bool voxel_is_in_pixels; /* it was recorded by a run that knew no pixel */
    int extend, check_size, slabs;
    struct method method;
    struct number_list devices, weights;
    struct exchange_settings exchange;
    int sync; /* 1 + enum sync */
    enum kernels kernels;
    int64_t device_memory, host_memory;
    struct saving saving;
    const char *link;
    struct link own_link;
    double slowdown;
    int sixteen_bits;
    double window[2];
    const char *phantom, *init, *config;
    int seed;
    double photons, center_error;
    double data_range, max_rmse, max_error, min_psnr, min_ssim;
    const char *output, *projections, *report, *trace, *csv, *chart, *preview;
    bool describes_job; /* an option was given that not every command with devices takes */
    bool only_plan;     /* the centre is sought even if it is given, and no size is refused */
    bool predict, force, quiet, help;

    const char *given[MAX_OPTIONS]; /* [row of the table]: its last text, or NULL */
    json_t *stated;                 /* of the run that --config repeats exactly, or NULL */
    struct ranks ranks;
    struct listener listener;
    struct paths kept; /* the texts that came from --config */
};

/* The subcommands, as a set. */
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
};

struct option;

/* Stores the value in the option's field. If it cannot, it returns what was expected instead. */
typedef const char *value_parser(const struct option *option, const char *text, void *field);

struct option {
    const char *name;  /* NULL for a heading in the help */
    const char *value; /* as the help shows it; NULL for a switch. Choices stand between bars. */
    int commands;
    value_parser *parse; /* NULL for a list of paths, which grows each time */
    size_t field;
    const char *help;
};

/* Ends with a row that has no help. */
extern const struct option option_table[];

/* NULL if these commands have none of that name, which ends at the first '=' if there is one. */
const struct option *option_named(const char *name, int commands);

struct options options_default(void);

/* A switch needs no text. */
sartre_status option_set(struct options *options, const struct option *option, const char *text,
                         struct error *error);

/* `arguments` follow the subcommand's name, and end with NULL. */
sartre_status options_parse(struct options *options, const char *command_name, int command,
                            char *const *arguments, struct error *error);
void options_free(struct options *options);

#endif

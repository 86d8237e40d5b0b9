/* The options of the command line, which are also the library's settings. One table gives the
 * parser, the help and the manual. */
#ifndef RECON_JOB_OPTIONS_H
#define RECON_JOB_OPTIONS_H

#include "data/io/scan/scan.h"
#include "data/phantom/exposure.h"
#include "data/prep/corrections.h"
#include "exchange/model/link_model.h"
#include "recon/job/run/run.h"
#include "recon/settings/values.h"

#include <jansson.h>

enum direction { DIRECTION_UNSTATED, DIRECTION_GIVEN, DIRECTION_REVERSED, DIRECTION_AUTO };

/* The text of an option for which the library's caller has given an array. */
#define IN_MEMORY "(an array in memory)"

enum { MAX_OPTIONS = 192 };

/* What was not given is 0, but see options_default. */
struct options {
    struct method method; /* first, so that the offsets in method_settings hold here too */
    struct scan_source source;
    const struct image *start_array, *weight_array; /* in place of the method's files, or NULL */
    struct scan_setup setup;
    struct corrections corrections;
    double metal; /* its least value in 1/mm, or METAL_AUTO */
    enum direction direction;
    struct span rows;
    struct series centers;
    int bin, detector[3], size[3];
    double voxel, origin[3];
    bool has_origin;
    bool voxel_is_in_pixels; /* it was recorded by a run that knew no pixel */
    double object_width;     /* in mm, or WIDTH_AUTO or WIDTH_NONE */
    int extend, check_size, slabs;
    struct number_list devices, weights;
    struct exchange_settings exchange;
    int sync; /* 1 + enum sync */
    enum kernels kernels;
    int64_t device_memory, host_memory;
    struct checkpointing checkpointing;
    const char *link;
    struct link own_link;
    double slowdown;
    int gpus, sixteen_bits;
    double window[2];
    const char *phantom, *config;
    struct exposure exposure;
    double center_error;
    double data_range, max_rmse, max_error, min_psnr, min_ssim;
    const char *output, *projections, *report, *trace, *csv, *chart, *preview;
    bool describes_job; /* an option was given that not every command with devices takes */
    bool only_plan;     /* the centre is sought even if it is given, and no size is refused */
    bool predict, only_predict, force, quiet, help;

    struct given {
        const struct option *option;
        const char *text; /* the last, if there were several */
    } given[MAX_OPTIONS];
    int given_count;
    struct ranks ranks;
    json_t *stated;  /* what the user gave to the run whose record is being followed, or NULL */
    json_t *resumed; /* the settings of the checkpoint that is taken over, or NULL */
    struct observer observer;
    struct paths kept; /* the texts that came from --config */
};

/* The rows of all tables of options, in the order of the help. NULL comes before the first, and
 * after the last. */
const struct option *option_after(const struct option *option);

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `row`
#define FOR_OPTIONS(row) for (const struct option *row = NULL; ((row) = option_after(row));)

/* NULL if these commands have none of that name, which ends at the first '=' if there is one. */
const struct option *option_named(const char *name, int commands);

struct options options_default(void);

/* NULL if it was not given. */
const char *option_text(const struct options *options, const struct option *option);

/* A switch needs no text. */
sartre_status option_set(struct options *options, const struct option *option, const char *text,
                         struct error *error);

/* `arguments` follow the subcommand's name, and end with NULL. */
sartre_status options_parse(struct options *options, const char *command_name, int command,
                            char *const *arguments, struct error *error);
void options_free(struct options *options);

/* Adds the options of `options->config` that the command takes and that have not been given.
 * Relative paths start at the file's folder. */
sartre_status config_read(struct options *options, int command, struct error *error);

/* Completes the record of a version that only averaged flats, and took none from among the views.
 */
void settings_upgrade(json_t *settings);

/* With --resume, adds what the checkpoint has recorded, if the same options are stated as then. */
sartre_status options_resume(struct options *options, struct error *error);

#endif

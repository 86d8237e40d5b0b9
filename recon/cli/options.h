/* The command line. One table gives the parser and the help. */
#ifndef RECON_CLI_OPTIONS_H
#define RECON_CLI_OPTIONS_H

#include "data/io/scan.h"
#include "exchange/link_model.h"
#include "recon/method.h"
#include "recon/team.h"

struct number_list {
    double values[MAX_WORKERS];
    int count;
};

/* The presets follow LINK_ALL in their own order. */
enum link_choice { LINK_ALL, LINK_PCIE5 = 4, LINK_MEASURED = 6 };

/* What was not given is 0, but see scan_setup_default, method_default and gsm_design_default. */
struct options {
    struct scan_source source;
    struct scan_setup setup;
    int detector[3], size[3];
    double voxel;
    int extend, check_size, slabs;
    struct method method;
    struct number_list devices, weights;
    struct exchange_settings exchange;
    int sync; /* 1 + enum sync */
    enum kernels kernels;
    enum link_choice link;
    struct link own_link;
    double slowdown;
    int sixteen_bits;
    double window[2];
    const char *phantom, *init;
    int seed;
    double photons, center_error;
    double data_range, max_rmse, max_error, min_psnr, min_ssim;
    const char *output, *projections, *report, *trace, *csv, *chart, *preview;
    bool describes_job; /* an option was given that not every command with devices takes */
    bool predict, force, quiet, help;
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

/* `arguments` follow the subcommand's name, and end with NULL. */
sartre_status options_parse(struct options *options, const char *command_name, int command,
                            char *const *arguments, struct error *error);
void options_free(struct options *options);

#endif

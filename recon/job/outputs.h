/* A job's outputs: claimed before the work, and delivered together after it. */
#ifndef RECON_JOB_OUTPUTS_H
#define RECON_JOB_OUTPUTS_H

#include "data/io/output/output.h"
#include "data/io/preview/picture.h"
#include "recon/job/options.h"

enum output_kind {
    OUT_VOLUME,
    OUT_PROJECTIONS,
    OUT_PREVIEW,
    OUT_REPORT, /* this and the rest are texts */
    OUT_TRACE,
    OUT_CSV,
    OUT_CHART,
    OUT_COUNT
};

struct outputs {
    struct output files[OUT_COUNT];
    struct page_writer volume;
    struct observer observer;
    struct ranks ranks; /* every rank writes its slices, and rank 0 writes the other files */

    /* How the volume is stored. outputs_claim takes the first two from the options. */
    bool sixteen_bits;
    double window[2];     /* zeros for the volume's own range */
    vec3 middle;          /* of the grid, from that of the whole volume */
    const char *settings; /* NULL, or one line of ASCII JSON, set before the first slice comes */
};

/* Claims each output whose path is not NULL. `sequences`, ending with NULL, are the inputs. */
sartre_status outputs_claim(struct outputs *outputs, const char *const paths[OUT_COUNT],
                            const struct options *options, const struct sequence *const *sequences,
                            struct error *error);

/* A writer for the volume's slices. Afterwards, always call outputs_deliver or outputs_discard. */
struct page_writer outputs_volume_writer(struct outputs *outputs, const struct grid *grid,
                                         bool in_pixels);
void outputs_discard(struct outputs *outputs);

/* In how many turns the ranks can write the volume, as operator_save_volume takes it. */
int outputs_turns(const struct outputs *outputs, const struct grid *grid);

/* All ranks call this after writing. It sums clipped voxels, and leaves the draft to rank 0. */
void outputs_pool(struct outputs *outputs);

/* How many voxels lay outside the 16-bit range. */
int64_t outputs_clipped(const struct outputs *outputs);

/* The results that outputs_deliver has still to write. */
struct contents {
    const struct image *volume, *projections;
    const struct grid *grid;
    bool in_pixels; /* the grid's lengths are in detector pixels, and not in mm */
    /* outputs_deliver frees them. A wanted one that is NULL means no memory */
    char *texts[OUT_COUNT];
    struct picture preview; /* outputs_deliver frees it */
};

/* Writes and commits all outputs, or none after a failure or an interrupt. If one had to take a
 * spare name because its own was taken during the run, all are written, but it still fails. */
sartre_status outputs_deliver(struct outputs *outputs, struct contents contents,
                              struct error *error);

/* These two make such texts, and give NULL if memory ran out. json_text takes the value over. */
typedef void text_writer(FILE *file, const void *subject);
char *text_of(text_writer *write, const void *subject);
char *json_text(json_t *value, bool indented);

/* JSON has no NaN or infinity. */
json_t *number_or_null(double value);

/* Claims outputs that output_name has started. `sequences`, ending with NULL, are the inputs. The
 * caller must discard the outputs afterwards, also after a failure. */
sartre_status claims_make(struct output *outputs, int count, const struct options *options,
                          const struct sequence *const *sequences, struct error *error);

#endif

/* A job's outputs: claimed before the work, and delivered together after it. */
#ifndef RECON_JOB_RESULTS_H
#define RECON_JOB_RESULTS_H

#include "data/io/output.h"
#include "data/io/picture.h"
#include "recon/job/options.h"
#include "recon/job/text.h"

enum result_kind {
    RESULT_VOLUME,
    RESULT_PROJECTIONS,
    RESULT_PREVIEW,
    RESULT_REPORT, /* this and the rest are texts */
    RESULT_TRACE,
    RESULT_CSV,
    RESULT_CHART,
    RESULT_COUNT
};

struct results {
    struct output outputs[RESULT_COUNT];
    struct page_writer volume;
    struct listener listener;
    struct ranks ranks; /* all write their slices, and the first does the rest */

    /* How the volume is stored. results_claim takes the first two from the options. */
    bool sixteen_bits;
    double window[2];     /* zeros for the volume's own range */
    const char *settings; /* NULL, or one line of ASCII JSON, set before the first slice comes */
};

/* A path is NULL where that result is not wanted. The stacks, ending with NULL, are inputs. */
sartre_status results_claim(struct results *results, const char *const paths[RESULT_COUNT],
                            const struct options *options, const struct stack *const *stacks,
                            struct error *error);

/* Takes the volume as it comes. Whatever follows, results_deliver or results_discard must end it.
 */
struct page_writer results_volume_writer(struct results *results, const struct grid *grid,
                                         bool in_pixels);
void results_discard(struct results *results);

/* Once the volume has come, on all ranks: leaves the rest to the first. */
void results_pool(struct results *results);

/* The voxels that lay outside what 16 bits span. */
int64_t results_clipped(const struct results *results);

/* What has not been written yet. */
struct contents {
    const struct image *volume, *projections;
    const struct grid *grid;
    bool in_pixels;            /* the grid's lengths, and not in mm */
    char *texts[RESULT_COUNT]; /* taken over; one that is wanted is NULL only if memory ran out */
    struct picture preview;    /* taken over */
};

/* Writes all, or on a failure or an interrupt none. It also fails, with all written, if one had to
 * take another name because its own was taken during the run. */
sartre_status results_deliver(struct results *results, struct contents contents,
                              struct error *error);

#endif

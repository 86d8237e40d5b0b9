/* A job's outputs: claimed before the work, and delivered together after it. */
#ifndef RECON_JOB_OUTPUTS_H
#define RECON_JOB_OUTPUTS_H

#include "data/io/output/output.h"
#include "data/io/preview/picture.h"
#include "recon/job/options.h"
#include "recon/job/text.h"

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
    struct listener listener;
    struct ranks ranks; /* all write their slices, and the first does the rest */

    /* How the volume is stored. outputs_claim takes the first two from the options. */
    bool sixteen_bits;
    double window[2];     /* zeros for the volume's own range */
    const char *settings; /* NULL, or one line of ASCII JSON, set before the first slice comes */
};

/* A path is NULL where that result is not wanted. The sequences, ending with NULL, are inputs. */
sartre_status outputs_claim(struct outputs *outputs, const char *const paths[OUT_COUNT],
                            const struct options *options, const struct sequence *const *sequences,
                            struct error *error);

/* Takes the volume as it comes. Whatever follows, outputs_deliver or outputs_discard must end it.
 */
struct page_writer outputs_volume_writer(struct outputs *outputs, const struct grid *grid,
                                         bool in_pixels);
void outputs_discard(struct outputs *outputs);

/* Once the volume has come, on all ranks: leaves the rest to the first. */
void outputs_pool(struct outputs *outputs);

/* The voxels that lay outside what 16 bits span. */
int64_t outputs_clipped(const struct outputs *outputs);

/* What has not been written yet. */
struct contents {
    const struct image *volume, *projections;
    const struct grid *grid;
    bool in_pixels;         /* the grid's lengths, and not in mm */
    char *texts[OUT_COUNT]; /* taken over; one that is wanted is NULL only if memory ran out */
    struct picture preview; /* taken over */
};

/* Writes all, or on a failure or an interrupt none. It also fails, with all written, if one had to
 * take another name because its own was taken during the run. */
sartre_status outputs_deliver(struct outputs *outputs, struct contents contents,
                              struct error *error);

#endif

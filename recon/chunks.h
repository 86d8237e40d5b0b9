/* Where each detector row sees one slice, a job that is too large is cut into chunks of slices.
 * Each is read, solved and written as a job of its own, one after another. */
#ifndef RECON_CHUNKS_H
#define RECON_CHUNKS_H

#include "recon/reconstruct.h"

/* Total variation couples all slices, but hardly those that are further apart than this. */
enum { TV_OVERLAP = 16 };

/* Must not move. */
struct chunk {
    struct span own;    /* the slices that it writes */
    struct span solved; /* total variation needs more, on both sides */
    struct problem problem;
    struct geometry geometry;
    struct page_reader whole_start;
};

/* Of `height` slices from `first` on, or as many as there are. */
sartre_status chunk_create(struct chunk *chunk, const struct problem *whole,
                           const struct method *method, int first, int height, struct error *error);
void chunk_free(struct chunk *chunk);

/* The slices in a chunk, or the grid's if it is best left whole. All ranks get the same. */
sartre_status chunks_choose(const struct problem *problem, const struct method *method,
                            const struct hardware *hardware, int *height, struct error *error);

/* As solve_plan, for the largest chunk. */
sartre_status chunks_plan(const struct problem *problem, const struct method *method,
                          const struct hardware *hardware, int height, struct usage *usage,
                          struct error *refusal, struct error *error);

#endif

/* Where each detector row sees one slice, a job that is too large is cut into chunks of slices,
 * which are read, solved and written one after another. Any other job is a single chunk. */
#ifndef RECON_JOB_RUN_CHUNKS_H
#define RECON_JOB_RUN_CHUNKS_H

#include "recon/job/run/run.h"

/* A chunk and its plan. Starts as zeros, and must not move. */
struct chunk {
    struct span own;    /* the slices that it writes */
    struct span solved; /* a prior needs more, on both sides */
    struct problem problem;
    struct geometry geometry; /* moved, so that its slices are centred */
    struct page_reader whole_start;
    struct filtering filtering; /* if it starts from FBP */
    struct linear_operator *op;
    struct usage usage;
    struct error refusal; /* why it does not fit, or empty */
};

/* Replaces the chunk by that of `height` slices from `first` on, or as many as there are. It
 * touches no device. */
sartre_status chunk_plan(struct chunk *chunk, const struct run *run, int first, int height,
                         struct error *error);
void chunk_free(struct chunk *chunk);

/* The slices in a chunk, or the grid's if it is best left whole. All ranks get the same. */
sartre_status chunks_choose(const struct run *run, int *height, struct error *error);

/* Gives the chunk's own slices to the run's writer, and adds its record to that of the job. */
sartre_status chunk_solve(struct chunk *chunk, const struct run *run,
                          struct checkpoint_folder *folder, struct run_record *whole,
                          struct error *error);

#endif

/* A job that is too large is cut into chunks of slices, which are read, solved and written one
 * after another. Any other job is a single chunk. */
#ifndef RECON_JOB_RUN_CHUNK_H
#define RECON_JOB_RUN_CHUNK_H

#include "recon/job/run/cutout.h"
#include "recon/job/run/run.h"

/* A chunk and its plan. Starts as zeros, and must not move. */
struct chunk {
    struct span own;            /* the slices that it writes */
    struct cutout cutout;       /* what it solves, which may be more on both sides */
    struct filtering filtering; /* if it starts from FBP */
    struct linear_operator *op;
    struct usage usage;
    struct error refusal; /* why it does not fit, or empty */
};

/* What a chunk solves in order to write these slices. In a stack, each row sees only one slice. */
sartre_status chunk_cut(struct cutout *cutout, const struct run *run, bool is_stack,
                        struct span own, struct error *error);

/* Replaces the chunk by that of `height` slices from `first` on, or as many as there are. It
 * touches no device. A `resident` chunk is refused if it would have to be streamed. */
sartre_status chunk_plan(struct chunk *chunk, const struct run *run, bool is_stack, int first,
                         int height, bool resident, struct error *error);
void chunk_free(struct chunk *chunk);

/* Gives the chunk's own slices to the run's writer, and adds its record to that of the job. The
 * first chunk tells the summary, with what is `planned` for all. */
sartre_status chunk_solve(struct chunk *chunk, const struct run *run, const struct usage *planned,
                          struct checkpoint_folder *folder, struct run_record *whole,
                          struct error *error);

#endif

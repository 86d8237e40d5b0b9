/* One chunk, from its plan to its slices. */
#ifndef RECON_JOB_RUN_SOLVE_H
#define RECON_JOB_RUN_SOLVE_H

#include "recon/job/run/chunks.h"

/* Gives the chunk's own slices to the run's writer, and adds its record to that of the job. */
sartre_status chunk_solve(struct chunk *chunk, const struct run *run,
                          struct checkpoint_folder *folder, struct run_record *whole,
                          struct error *error);

#endif

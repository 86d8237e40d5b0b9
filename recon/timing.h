/* Kernel times of single slabs, each with a device to itself. */
#ifndef RECON_TIMING_H
#define RECON_TIMING_H

#include "exchange/model/link_model.h"
#include "recon/team.h"

struct timing {
    struct hardware hardware;
    struct team *team;          /* planned, and never started */
    struct kernel_times *times; /* [round of the plan][worker] */
};

/* Plans the job, and runs an iteration of each slab in turn on the hardware's first device. */
sartre_status time_workers(struct timing *timing, const struct hardware *hardware,
                           const struct geometry *geometry, const struct grid *grid, int subsets,
                           struct error *error);
void timing_free(struct timing *timing);

/* The kernel seconds of an iteration, for the worker that takes longest. */
double slowest_worker(const struct timing *timing);

#endif

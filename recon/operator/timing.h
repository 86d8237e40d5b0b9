/* Kernel times of single slabs, each with a device to itself. */
#ifndef RECON_OPERATOR_TIMING_H
#define RECON_OPERATOR_TIMING_H

#include "recon/operator/operator.h"

struct timing {
    struct linear_operator *op;  /* planned, and never opened */
    double seconds[MAX_WORKERS]; /* of an iteration's kernels */
};

/* Plans the job, and runs an iteration of each slab in turn on the hardware's first device. */
sartre_status time_workers(struct timing *timing, const struct hardware *hardware,
                           const struct geometry *geometry, const struct grid *grid, int subsets,
                           struct error *error);
void timing_free(struct timing *timing);

/* The kernel seconds of an iteration, for the worker that takes longest. */
double slowest_worker(const struct timing *timing);

/* Where the devices are unlike, sets their weights by their speed on a standard job with this
 * beam. Each kind of device is measured once, and then found in the cache. */
sartre_status weigh_devices(struct hardware *hardware, enum beam beam, const struct notes *notes,
                            struct error *error);

#endif

/* Kernel times of single slabs, each with a device to itself. */
#ifndef RECON_TIMING_H
#define RECON_TIMING_H

#include "exchange/link_model.h"
#include "recon/team.h"

/* Plans the job, and times each worker's slabs in turn on the hardware's
 * first device. `times` is [worker], for one round of the plan. The caller frees the team, which
 * was never started. */
sartre_status time_workers(struct team **team, const struct hardware *hardware,
                           const struct geometry *geometry, const struct grid *grid, int subsets,
                           struct kernel_times *times, struct error *error);

/* The kernel seconds of an iteration, for the worker that takes longest. */
double slowest_worker(const struct team *team, const struct kernel_times *times);

/* One device of `from`, this many times over, at equal weights. */
void hardware_repeat(struct hardware *to, const struct hardware *from, int device, int count);

/* Where the devices are unlike, sets their weights by their speed on a standard job with this
 * beam. Each kind of device is measured once, and then found in the cache. */
sartre_status weigh_devices(struct hardware *hardware, enum beam beam, const struct notes *notes,
                            struct error *error);

#endif

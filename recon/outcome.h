/* What a reconstruction leaves: the volume, and the record of how it went. */
#ifndef RECON_OUTCOME_H
#define RECON_OUTCOME_H

#include "data/summary.h"
#include "recon/team.h"

struct iteration {
    double residual; /* |measured - projected| / |measured| */
    double seconds;
    bool is_last;
    struct workload workload; /* the mean over the workers, if the devices are profiled */
};

/* Starts as zeros. */
struct outcome {
    struct image volume; /* 1/mm */
    double energy;       /* |measured|^2 */
    struct iteration *iterations;
    int iteration_count;
    struct usage usage;
    struct timeline timelines[MAX_WORKERS]; /* of the iterations, if the devices are profiled */
};

void outcome_free(struct outcome *outcome);

/* Adds a chunk's record to that of the whole job, as if they had run side by side. */
sartre_status outcome_add(struct outcome *whole, const struct outcome *chunk, struct error *error);

/* The residual that an iteration would have, with one more chunk. */
double outcome_residual_with(const struct outcome *whole, int index, double residual,
                             double energy);

/* Over the iterations, less the first of several, which warms up. The parts are medians, and need
 * profiled devices. */
struct iteration_times {
    struct summary seconds;
    double compute, exchange, wait;
};

sartre_status outcome_times(const struct outcome *outcome, struct iteration_times *times,
                            struct error *error);

#endif

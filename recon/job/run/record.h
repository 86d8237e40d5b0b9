/* What a reconstruction leaves: the volume, and the record of how it went. */
#ifndef RECON_JOB_RUN_RECORD_H
#define RECON_JOB_RUN_RECORD_H

#include "data/metrics/summary.h"
#include "recon/solvers/convergence.h"

/* Starts as zeros. */
struct run_record {
    struct image volume; /* 1/mm */
    double energy;       /* |measured|^2, in the devices' units */
    struct iteration *iterations;
    int iteration_count;
    struct usage usage;
    struct timeline timelines[MAX_WORKERS]; /* of the iterations, if the devices are profiled */
};

void record_free(struct run_record *record);

/* Adds a chunk's record to that of the whole job, as if they had run side by side. */
sartre_status record_add(struct run_record *whole, const struct run_record *chunk,
                         struct error *error);

/* The residual that an iteration would have, with one more chunk. */
double record_residual_with(const struct run_record *whole, int index, double residual,
                            double energy);

/* Over the iterations, less the first of several, which warms up. The parts are medians, and need
 * profiled devices. */
struct iteration_times {
    struct summary seconds;
    double compute, exchange, wait;
};

sartre_status record_times(const struct run_record *record, struct iteration_times *times,
                           struct error *error);

#endif

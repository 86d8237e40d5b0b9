/* A job with no input: the scan of a phantom. */
#ifndef RECON_JOB_SIMULATION_H
#define RECON_JOB_SIMULATION_H

#include "recon/job/job.h"

/* Sets the phantom, the geometry and the grid. Unless a beam is stated, it is the standard cone. */
sartre_status simulation_open(struct job *job, const struct options *options, struct error *error);

/* Makes the projections. */
sartre_status simulation_run(struct job *job, const struct options *options, struct error *error);

#endif

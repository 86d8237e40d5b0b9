/* A job's projections and their geometry, from the user's scan. */
#ifndef RECON_JOB_INPUT_H
#define RECON_JOB_INPUT_H

#include "recon/job/job.h"

/* Opens the scan, and refuses whatever settings can be seen to be wrong without its pixels. */
sartre_status input_open(struct job *job, const struct options *options, struct error *error);

/* Finds what the options leave open of the geometry, and gives the problem its grid and a reader of
 * corrected line integrals. */
sartre_status input_read(struct job *job, const struct options *options, struct error *error);

#endif

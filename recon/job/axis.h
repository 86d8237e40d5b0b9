/* The centre and the direction of rotation: as stated, or from the data. */
#ifndef RECON_JOB_AXIS_H
#define RECON_JOB_AXIS_H

#include "recon/job/job.h"

/* Sets the scan's axis, and says what was found or looks wrong. The projections must be those of
 * scan_read. */
sartre_status settle_axis(struct job *job, const struct options *options, struct error *error);

#endif

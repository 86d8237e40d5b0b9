/* Checks a circular scan's angles against its data. It finds their range if none is given, and
 * their unit if that is not stated. */
#ifndef RECON_JOB_ANGLES_H
#define RECON_JOB_ANGLES_H

#include "recon/job/job.h"

/* Changes the scan's setup and its angles, but not yet its geometry. */
sartre_status settle_angles(struct job *job, const struct options *options, struct error *error);

#endif
